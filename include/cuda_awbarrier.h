// The C++ interface, cuda::barrier, is in <cuda/barrier>.
#pragma once

#include "cuda_awbarrier_primitives.h"
