// Programs include this from habit. A CUDA file has all that it declares already.
#pragma once

#include "../cuda_runtime.h"
