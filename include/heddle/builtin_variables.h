// threadIdx, blockIdx, blockDim, gridDim and warpSize. The front end gives the first four their values.
#pragma once

#include "../vector_types.h"

extern const __attribute__((device)) uint3 threadIdx;
extern const __attribute__((device)) uint3 blockIdx;
extern const __attribute__((device)) dim3 blockDim;
extern const __attribute__((device)) dim3 gridDim;

__attribute__((device)) const int warpSize = 32;
