// 8-bit floating-point storage types, alone and in twos and fours, for host and device code.
//
// E5M2 follows IEEE's pattern. E4M3 has no infinity and one NaN. E8M0 is an unsigned power of two, used as a scale.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#if defined(__cplusplus)
#include "heddle/small_floats.h"

namespace __heddle {
template <class Format, unsigned largest>
__HEDDLE_HOST_DEVICE __nv_fp8_storage_t round_to_byte(float x, __nv_saturation_t saturation) {
  unsigned size = Format::round_size(x, Rounding::rn), limit = saturation == __NV_SATFINITE ? largest : largest + 1;
  return x != x ? 0x7f : Format::sign_of(x) | (size < limit ? size : limit);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
__HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t saturate_to_bytes(float low, float high, __nv_fp8_interpretation_t format) {
  __nv_fp8x2_storage_t bytes;
  if (format == __NV_E4M3) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(high), "f"(low));
  }
  return bytes;
}
__HEDDLE_HOST_DEVICE __half2_raw widen_bytes(__nv_fp8x2_storage_t bytes, __nv_fp8_interpretation_t format) {
  unsigned halves;
  if (format == __NV_E4M3) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(bytes));
  } else {
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(halves) : "h"(bytes));
  }
  return same_bits<__half2_raw>(halves);
}
#define __HEDDLE_IF_NATIVE(statement) statement
#else
#define __HEDDLE_IF_NATIVE(statement)
#endif

struct E4m3 {
  enum : int { slot = 8 };
  typedef NarrowFormat<4, 3> Format;
  static __HEDDLE_HOST_DEVICE __nv_fp8_storage_t encode(float x, __nv_saturation_t saturation = __NV_SATFINITE) {
    __HEDDLE_IF_NATIVE(if (saturation == __NV_SATFINITE) return saturate_to_bytes(x, 0, __NV_E4M3));
    return round_to_byte<Format, 0x7e>(x, saturation);
  }
  static __HEDDLE_HOST_DEVICE float decode(__nv_fp8_storage_t bits) {
    if ((bits & 0x7f) == 0x7f) return same_bits<float>(0x7fffffff);
    __HEDDLE_IF_NATIVE(return widen(__half(__half_raw{widen_bytes(bits, __NV_E4M3).x})));
    // Moved into a half's fields, it is 2^8 too small, subnormal or not.
    return HalfFormat::to_float((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
  }
};

struct E5m2 {
  enum : int { slot = 8 };
  typedef NarrowFormat<5, 2> Format;
  static __HEDDLE_HOST_DEVICE __nv_fp8_storage_t encode(float x, __nv_saturation_t saturation = __NV_SATFINITE) {
    __HEDDLE_IF_NATIVE(if (saturation == __NV_SATFINITE) return saturate_to_bytes(x, 0, __NV_E5M2));
    return round_to_byte<Format, 0x7b>(x, saturation);
  }
  static __HEDDLE_HOST_DEVICE float decode(__nv_fp8_storage_t bits) {
    float value = HalfFormat::to_float(bits << 8);
    return value != value ? same_bits<float>(0x7fffffff) : value;
  }
};

struct E8m0 {
  enum : int { slot = 8 };
  static __HEDDLE_HOST_DEVICE __nv_fp8_storage_t encode(float x, __nv_saturation_t saturation = __NV_SATFINITE,
                                                        cudaRoundMode mode = cudaRoundPosInf) {
    unsigned size = same_bits<unsigned>(x) & 0x7fffffff;
    unsigned exponent = (size + (mode == cudaRoundPosInf && size > 0x400000 ? 0x7fffff : 0)) >> 23;
    return x != x ? 0xff : exponent == 0xff && saturation == __NV_SATFINITE ? 0xfe : exponent;
  }
  static __HEDDLE_HOST_DEVICE float decode(__nv_fp8_storage_t bits) {
    return same_bits<float>(bits == 0 ? 0x400000 : bits == 0xff ? 0x7fffffff : bits << 23);
  }
};
}  // namespace __heddle

#define __HEDDLE_CONVERSIONS(one, two, One, Two)                                                                      \
  __HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##one##_to_fp8(One x, __nv_saturation_t saturation,                \
                                                                  __nv_fp8_interpretation_t format) {                 \
    float wide = __heddle::to_odd_float(x);                                                                           \
    return format == __NV_E4M3 ? __heddle::E4m3::encode(wide, saturation) : __heddle::E5m2::encode(wide, saturation); \
  }                                                                                                                   \
  __HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##two##_to_fp8x2(Two x, __nv_saturation_t saturation,            \
                                                                      __nv_fp8_interpretation_t format) {             \
    __HEDDLE_IF_NATIVE(if (saturation == __NV_SATFINITE) return __heddle::saturate_to_bytes(                          \
        __heddle::to_odd_float(One{x.x}), __heddle::to_odd_float(One{x.y}), format));                                 \
    return __nv_cvt_##one##_to_fp8(One{x.x}, saturation, format) |                                                    \
           __nv_cvt_##one##_to_fp8(One{x.y}, saturation, format) << 8;                                                \
  }
#define __HEDDLE_SCALE_CONVERSIONS(one, two, One, Two)                                                                 \
  __HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##one##_to_e8m0(One x, __nv_saturation_t saturation,                \
                                                                   cudaRoundMode mode) {                               \
    return __heddle::E8m0::encode(__heddle::to_odd_float(x), saturation, mode);                                        \
  }                                                                                                                    \
  __HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##two##_to_e8m0x2(Two x, __nv_saturation_t saturation,            \
                                                                       cudaRoundMode mode) {                           \
    return __nv_cvt_##one##_to_e8m0(One{x.x}, saturation, mode) | __nv_cvt_##one##_to_e8m0(One{x.y}, saturation, mode) \
                                                                      << 8;                                            \
  }
__HEDDLE_CONVERSIONS(float, float2, float, float2)
__HEDDLE_CONVERSIONS(double, double2, double, double2)
__HEDDLE_CONVERSIONS(halfraw, halfraw2, __half_raw, __half2_raw)
__HEDDLE_CONVERSIONS(bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw)
__HEDDLE_SCALE_CONVERSIONS(float, float2, float, float2)
__HEDDLE_SCALE_CONVERSIONS(double, double2, double, double2)
__HEDDLE_SCALE_CONVERSIONS(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw)
#undef __HEDDLE_CONVERSIONS
#undef __HEDDLE_SCALE_CONVERSIONS

__HEDDLE_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return __float2half(format == __NV_E4M3 ? __heddle::E4m3::decode(x) : __heddle::E5m2::decode(x));
}
__HEDDLE_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  __HEDDLE_IF_NATIVE(return __heddle::widen_bytes(x, format));
  return {__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}
__HEDDLE_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__heddle::E8m0::decode(x));
}
__HEDDLE_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

#if defined(__CUDA_NO_FP8_CONVERSIONS__)
#define __HEDDLE_CONVERTING __HEDDLE_OMIT, __HEDDLE_OMIT
#elif defined(__CUDA_NO_FP8_CONVERSION_OPERATORS__)
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_OMIT
#else
#define __HEDDLE_CONVERTING __HEDDLE_KEEP, __HEDDLE_KEEP
#endif
__HEDDLE_SMALL_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, fp8, E4m3, __HEDDLE_CONVERTING)
__HEDDLE_SMALL_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, fp8, E5m2, __HEDDLE_CONVERTING)
__HEDDLE_SMALL_TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, fp8, E8m0, __HEDDLE_CONVERTING)
#undef __HEDDLE_CONVERTING
#undef __HEDDLE_IF_NATIVE
#endif
