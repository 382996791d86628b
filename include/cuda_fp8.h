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
namespace __heddle {
__HEDDLE_HOST_DEVICE float to_odd_float(__half x) { return widen(x); }
__HEDDLE_HOST_DEVICE float to_odd_float(__nv_bfloat16 x) { return widen(x); }
__HEDDLE_HOST_DEVICE float to_odd_float(__half_raw x) { return widen(__half(x)); }
__HEDDLE_HOST_DEVICE float to_odd_float(__nv_bfloat16_raw x) { return widen(__nv_bfloat16(x)); }

template <class Format, unsigned largest>
__HEDDLE_HOST_DEVICE __nv_fp8_storage_t round_to_byte(float x, __nv_saturation_t saturation) {
  unsigned size = Format::round_size(x, Rounding::rn), limit = saturation == __NV_SATFINITE ? largest : largest + 1;
  return x != x ? 0x7f : Format::sign_of(x) | (size < limit ? size : limit);
}

// Each format's `encode` is what its constructors do.
struct E4m3 {
  typedef NarrowFormat<4, 3> Format;
  static __HEDDLE_HOST_DEVICE __nv_fp8_storage_t encode(float x, __nv_saturation_t saturation = __NV_SATFINITE) {
    return round_to_byte<Format, 0x7e>(x, saturation);
  }
  static __HEDDLE_HOST_DEVICE float decode(__nv_fp8_storage_t bits) {
    return (bits & 0x7f) == 0x7f ? same_bits<float>(0x7fffffff) : Format::finite_to_float(bits);
  }
};

struct E5m2 {
  typedef NarrowFormat<5, 2> Format;
  static __HEDDLE_HOST_DEVICE __nv_fp8_storage_t encode(float x, __nv_saturation_t saturation = __NV_SATFINITE) {
    return round_to_byte<Format, 0x7b>(x, saturation);
  }
  static __HEDDLE_HOST_DEVICE float decode(__nv_fp8_storage_t bits) { return Format::to_float(bits); }
};

struct E8m0 {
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
  return {__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}
__HEDDLE_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__heddle::E8m0::decode(x));
}
__HEDDLE_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

#if defined(__CUDA_NO_FP8_CONVERSIONS__)
#define __HEDDLE_CONSTRUCTORS(...)
#else
#define __HEDDLE_CONSTRUCTORS(...) __VA_ARGS__
#endif
#if defined(__CUDA_NO_FP8_CONVERSIONS__) || defined(__CUDA_NO_FP8_CONVERSION_OPERATORS__)
#define __HEDDLE_CASTS(...)
#else
#define __HEDDLE_CASTS(...) __VA_ARGS__
#endif

#define __HEDDLE_TO(Target, result) \
  __HEDDLE_HOST_DEVICE explicit operator Target() const { return result; }
#define __HEDDLE_TO_INTEGER(Integer) \
  __HEDDLE_TO(Integer, __heddle::to_integer<Integer>(part(0), __heddle::Rounding::rz))
#define __HEDDLE_TO_INTEGERS(Signed) __HEDDLE_TO_INTEGER(Signed) __HEDDLE_TO_INTEGER(unsigned Signed)

// The members that the types of one, two and four values share.
#define __HEDDLE_STORAGE(Type, Storage, Format)                                                                  \
 private:                                                                                                        \
  template <class Number>                                                                                        \
  static __HEDDLE_HOST_DEVICE unsigned one(Number x) {                                                           \
    return __heddle::Format::encode(__heddle::to_odd_float(x));                                                  \
  }                                                                                                              \
  template <class Vector>                                                                                        \
  static __HEDDLE_HOST_DEVICE unsigned two(Vector x) {                                                           \
    return one(x.x) | one(x.y) << 8;                                                                             \
  }                                                                                                              \
  template <class Vector>                                                                                        \
  static __HEDDLE_HOST_DEVICE unsigned four(Vector x) {                                                          \
    return two(x) | one(x.z) << 16 | one(x.w) << 24;                                                             \
  }                                                                                                              \
  __HEDDLE_HOST_DEVICE float part(int index) const { return __heddle::Format::decode(__x >> 8 * index & 0xff); } \
                                                                                                                 \
 public:                                                                                                         \
  Storage __x;                                                                                                   \
  Type() = default;

#define __HEDDLE_FROM(Type, Source, encoder) \
  __HEDDLE_HOST_DEVICE explicit Type(Source x) : __x(encoder(x)) {}
#define __HEDDLE_FROM_INTEGERS(Type, Signed) __HEDDLE_FROM(Type, Signed, one) __HEDDLE_FROM(Type, unsigned Signed, one)
#define __HEDDLE_FROM_PAIRS(Type, Pair) \
  __HEDDLE_HOST_DEVICE explicit Type(Pair low, Pair high) : __x(two(low) | two(high) << 16) {}

// clang-format off
#define __HEDDLE_TYPES(One, Two, Four, Format)                                                                      \
  struct One {                                                                                                      \
    __HEDDLE_STORAGE(One, __nv_fp8_storage_t, Format)                                                               \
    __HEDDLE_CONSTRUCTORS(                                                                                          \
        __HEDDLE_FROM(One, float, one) __HEDDLE_FROM(One, double, one)                                              \
        __HEDDLE_FROM(One, __half, one) __HEDDLE_FROM(One, __nv_bfloat16, one)                                      \
        __HEDDLE_FROM_INTEGERS(One, short) __HEDDLE_FROM_INTEGERS(One, int)                                         \
        __HEDDLE_FROM_INTEGERS(One, long) __HEDDLE_FROM_INTEGERS(One, long long))                                   \
    __HEDDLE_CASTS(                                                                                                 \
        __HEDDLE_TO(float, part(0)) __HEDDLE_TO(double, part(0)) __HEDDLE_TO(bool, part(0) != 0)                    \
        __HEDDLE_TO(__half, __float2half(part(0))) __HEDDLE_TO(__nv_bfloat16, __float2bfloat16(part(0)))            \
        __HEDDLE_TO_INTEGERS(char) __HEDDLE_TO_INTEGER(signed char) __HEDDLE_TO_INTEGERS(short)                     \
        __HEDDLE_TO_INTEGERS(int) __HEDDLE_TO_INTEGERS(long) __HEDDLE_TO_INTEGERS(long long))                       \
  };                                                                                                                \
  struct Two {                                                                                                      \
    __HEDDLE_STORAGE(Two, __nv_fp8x2_storage_t, Format)                                                             \
    __HEDDLE_CONSTRUCTORS(                                                                                          \
        __HEDDLE_FROM(Two, float2, two) __HEDDLE_FROM(Two, double2, two)                                            \
        __HEDDLE_FROM(Two, __half2, two) __HEDDLE_FROM(Two, __nv_bfloat162, two))                                   \
    __HEDDLE_CASTS(                                                                                                 \
        __HEDDLE_TO(float2, make_float2(part(0), part(1)))                                                          \
        __HEDDLE_TO(__half2, __floats2half2_rn(part(0), part(1)))                                                   \
        __HEDDLE_TO(__nv_bfloat162, __floats2bfloat162_rn(part(0), part(1))))                                       \
  };                                                                                                                \
  struct Four {                                                                                                     \
    __HEDDLE_STORAGE(Four, __nv_fp8x4_storage_t, Format)                                                            \
    __HEDDLE_CONSTRUCTORS(                                                                                          \
        __HEDDLE_FROM(Four, float4, four) __HEDDLE_FROM(Four, double4, four)                                        \
        __HEDDLE_FROM(Four, double4_16a, four) __HEDDLE_FROM(Four, double4_32a, four)                               \
        __HEDDLE_FROM_PAIRS(Four, __half2) __HEDDLE_FROM_PAIRS(Four, __nv_bfloat162))                               \
    __HEDDLE_CASTS(__HEDDLE_TO(float4, make_float4(part(0), part(1), part(2), part(3))))                            \
  };
// clang-format on
__HEDDLE_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, E4m3)
__HEDDLE_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, E5m2)
__HEDDLE_TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, E8m0)

#undef __HEDDLE_CONSTRUCTORS
#undef __HEDDLE_CASTS
#undef __HEDDLE_FROM
#undef __HEDDLE_FROM_INTEGERS
#undef __HEDDLE_FROM_PAIRS
#undef __HEDDLE_TO
#undef __HEDDLE_TO_INTEGER
#undef __HEDDLE_TO_INTEGERS
#undef __HEDDLE_STORAGE
#undef __HEDDLE_TYPES
#endif
