// 4-bit floating-point storage types, alone and in twos and fours, for host and device code. A pair shares a byte.
#pragma once
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp6.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t;
typedef __nv_fp8_storage_t __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#if defined(__cplusplus)
namespace __heddle {
typedef FiniteFormat<2, 1, 4> E2m1;

__HEDDLE_HOST_DEVICE unsigned char encode(float x, __nv_fp4_interpretation_t, cudaRoundMode mode) {
  return E2m1::encode(x, mode);
}
__HEDDLE_HOST_DEVICE float decode(unsigned bits, __nv_fp4_interpretation_t) { return E2m1::decode(bits); }
}  // namespace __heddle

__HEDDLE_SMALL_CONVERSIONS(fp4, 4)

#if defined(__CUDA_NO_FP4_CONVERSIONS__)
#define __HEDDLE_CONVERTING __HEDDLE_OMIT, __HEDDLE_OMIT
#elif defined(__CUDA_NO_FP4_CONVERSION_OPERATORS__)
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_OMIT
#else
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_KEEP
#endif
__HEDDLE_SMALL_TYPES(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, fp4, E2m1, __HEDDLE_CONVERTING)
#undef __HEDDLE_CONVERTING
#endif
