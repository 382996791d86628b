// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "../vector_types.h"
#include "attributes.h"

#define __HEDDLE_AXIS(sreg, axis)                       \
  __declspec(property(get = get_##axis)) unsigned axis; \
  static __HEDDLE_DEVICE unsigned get_##axis() { return __nvvm_read_ptx_sreg_##sreg##_##axis(); }

#define __HEDDLE_BUILTIN_VARIABLE(name, sreg)                                           \
  struct __heddle_##name {                                                              \
    __HEDDLE_AXIS(sreg, x)                                                              \
    __HEDDLE_AXIS(sreg, y)                                                              \
    __HEDDLE_AXIS(sreg, z)                                                              \
    __HEDDLE_DEVICE operator uint3() const { return uint3{get_x(), get_y(), get_z()}; } \
    __HEDDLE_DEVICE operator dim3() const { return dim3(get_x(), get_y(), get_z()); }   \
  };                                                                                    \
  static const __attribute__((device, unused)) __heddle_##name name = {};

__HEDDLE_BUILTIN_VARIABLE(threadIdx, tid)
__HEDDLE_BUILTIN_VARIABLE(blockIdx, ctaid)
__HEDDLE_BUILTIN_VARIABLE(blockDim, ntid)
__HEDDLE_BUILTIN_VARIABLE(gridDim, nctaid)

#undef __HEDDLE_AXIS
#undef __HEDDLE_BUILTIN_VARIABLE

__attribute__((device)) const int warpSize = 32;
