// NVTX, under the name that it had until CUDA 12.
#pragma once

#include "nvtx3/nvToolsExtCudaRt.h"
