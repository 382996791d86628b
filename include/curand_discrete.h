// A part of cuRAND's device API that programs include by name.
#pragma once

#include "curand_kernel.h"
