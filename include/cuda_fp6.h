// 6-bit floating-point storage types, alone and in twos and fours, for host and device code. Each value takes a byte.
#pragma once
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

#include "cuda_fp8.h"

typedef __nv_fp8_storage_t __nv_fp6_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp6x2_storage_t;
typedef __nv_fp8x4_storage_t __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#if defined(__cplusplus)
namespace __heddle {
typedef FiniteFormat<2, 3, 8> E2m3;
typedef FiniteFormat<3, 2, 8> E3m2;

__HEDDLE_HOST_DEVICE unsigned char encode(float x, __nv_fp6_interpretation_t format, cudaRoundMode mode) {
  return format == __NV_E2M3 ? E2m3::encode(x, mode) : E3m2::encode(x, mode);
}
__HEDDLE_HOST_DEVICE float decode(unsigned bits, __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? E2m3::decode(bits) : E3m2::decode(bits);
}
}  // namespace __heddle

__HEDDLE_SMALL_CONVERSIONS(fp6, 8)

#if defined(__CUDA_NO_FP6_CONVERSIONS__)
#define __HEDDLE_CONVERTING __HEDDLE_OMIT, __HEDDLE_OMIT
#elif defined(__CUDA_NO_FP6_CONVERSION_OPERATORS__)
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_OMIT
#else
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_KEEP
#endif
__HEDDLE_SMALL_TYPES(__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3, fp6, E2m3, __HEDDLE_CONVERTING)
__HEDDLE_SMALL_TYPES(__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2, fp6, E3m2, __HEDDLE_CONVERTING)
#undef __HEDDLE_CONVERTING
#endif
