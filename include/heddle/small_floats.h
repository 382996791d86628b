// What the 8-, 6- and 4-bit floating-point types share. A format has `encode`, which is what its constructors do,
// `decode`, and the width of its `slot` in a pair or a four.
#pragma once

#include "../cuda_bf16.h"
#include "../cuda_fp16.h"
#include "../device_types.h"

namespace __heddle {
__HEDDLE_HOST_DEVICE float to_odd_float(__half x) { return widen(x); }
__HEDDLE_HOST_DEVICE float to_odd_float(__nv_bfloat16 x) { return widen(x); }
__HEDDLE_HOST_DEVICE float to_odd_float(__half_raw x) { return widen(__half(x)); }
__HEDDLE_HOST_DEVICE float to_odd_float(__nv_bfloat16_raw x) { return widen(__nv_bfloat16(x)); }

template <class Format>
__HEDDLE_HOST_DEVICE unsigned slot_of(unsigned bits, int index) {
  return bits >> Format::slot * index & ((1U << Format::slot) - 1);
}

// A format with neither infinity nor NaN. What is too large saturates, and a NaN becomes the largest number.
template <int exponent_bits, int fraction_bits, int slot_bits>
struct FiniteFormat {
  typedef NarrowFormat<exponent_bits, fraction_bits> Format;
  enum : int { slot = slot_bits };
  static __HEDDLE_HOST_DEVICE unsigned char encode(float x, cudaRoundMode mode = cudaRoundNearest) {
    Rounding rounding = mode == cudaRoundZero     ? Rounding::rz
                        : mode == cudaRoundPosInf ? Rounding::ru
                        : mode == cudaRoundMinInf ? Rounding::rd
                                                  : Rounding::rn;
    unsigned size = Format::round_size(x, rounding), largest = Format::sign - 1;
    return x != x ? largest : Format::sign_of(x) | (size < largest ? size : largest);
  }
  static __HEDDLE_HOST_DEVICE float decode(unsigned bits) { return Format::finite_to_float(bits); }
};
}  // namespace __heddle

#define __HEDDLE_KEEP(...) __VA_ARGS__
#define __HEDDLE_OMIT(...)

// The functions that convert to and from a family of finite formats, which `__heddle::encode` and `decode` tell apart.
#define __HEDDLE_SMALL_CONVERSION(family, slot, one, two, One, Two)                                                    \
  __HEDDLE_HOST_DEVICE __nv_##family##_storage_t __nv_cvt_##one##_to_##family(                                         \
      One x, __nv_##family##_interpretation_t format, cudaRoundMode mode) {                                            \
    return __heddle::encode(__heddle::to_odd_float(x), format, mode);                                                  \
  }                                                                                                                    \
  __HEDDLE_HOST_DEVICE __nv_##family##x2_storage_t __nv_cvt_##two##_to_##family##x2(                                   \
      Two x, __nv_##family##_interpretation_t format, cudaRoundMode mode) {                                            \
    return __nv_cvt_##one##_to_##family(One{x.x}, format, mode) | __nv_cvt_##one##_to_##family(One{x.y}, format, mode) \
                                                                      << slot;                                         \
  }
#define __HEDDLE_SMALL_CONVERSIONS(family, slot)                                                                \
  __HEDDLE_SMALL_CONVERSION(family, slot, float, float2, float, float2)                                         \
  __HEDDLE_SMALL_CONVERSION(family, slot, double, double2, double, double2)                                     \
  __HEDDLE_SMALL_CONVERSION(family, slot, halfraw, halfraw2, __half_raw, __half2_raw)                           \
  __HEDDLE_SMALL_CONVERSION(family, slot, bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw)     \
  __HEDDLE_HOST_DEVICE __half_raw __nv_cvt_##family##_to_halfraw(__nv_##family##_storage_t x,                   \
                                                                 __nv_##family##_interpretation_t format) {     \
    return __float2half(__heddle::decode(x, format));                                                           \
  }                                                                                                             \
  __HEDDLE_HOST_DEVICE __half2_raw __nv_cvt_##family##x2_to_halfraw2(__nv_##family##x2_storage_t x,             \
                                                                     __nv_##family##_interpretation_t format) { \
    return {__nv_cvt_##family##_to_halfraw(x & ((1 << slot) - 1), format).x,                                    \
            __nv_cvt_##family##_to_halfraw(x >> slot, format).x};                                               \
  }

#define __HEDDLE_SMALL_TO(Target, result) \
  __HEDDLE_HOST_DEVICE explicit operator Target() const { return result; }
#define __HEDDLE_SMALL_TO_INTEGER(Integer) \
  __HEDDLE_SMALL_TO(Integer, __heddle::to_integer<Integer>(part(0), __heddle::Rounding::rz))
#define __HEDDLE_SMALL_TO_INTEGERS(Signed) __HEDDLE_SMALL_TO_INTEGER(Signed) __HEDDLE_SMALL_TO_INTEGER(unsigned Signed)

// The members that the types of one, two and four values share.
#define __HEDDLE_SMALL_STORAGE(Type, Storage, Format)                                              \
 private:                                                                                          \
  template <class Number>                                                                          \
  static __HEDDLE_HOST_DEVICE unsigned one(Number x) {                                             \
    return __heddle::Format::encode(__heddle::to_odd_float(x));                                    \
  }                                                                                                \
  template <class Vector>                                                                          \
  static __HEDDLE_HOST_DEVICE unsigned two(Vector x) {                                             \
    return one(x.x) | one(x.y) << __heddle::Format::slot;                                          \
  }                                                                                                \
  template <class Vector>                                                                          \
  static __HEDDLE_HOST_DEVICE unsigned four(Vector x) {                                            \
    return two(x) | (one(x.z) | one(x.w) << __heddle::Format::slot) << 2 * __heddle::Format::slot; \
  }                                                                                                \
  __HEDDLE_HOST_DEVICE float part(int index) const {                                               \
    return __heddle::Format::decode(__heddle::slot_of<__heddle::Format>(__x, index));              \
  }                                                                                                \
                                                                                                   \
 public:                                                                                           \
  Storage __x;                                                                                     \
  Type() = default;

#define __HEDDLE_SMALL_FROM(Type, Source, encoder) \
  __HEDDLE_HOST_DEVICE explicit Type(Source x) : __x(encoder(x)) {}
#define __HEDDLE_SMALL_FROM_INTEGERS(Type, Signed) \
  __HEDDLE_SMALL_FROM(Type, Signed, one) __HEDDLE_SMALL_FROM(Type, unsigned Signed, one)
#define __HEDDLE_SMALL_FROM_PAIRS(Type, Pair, Format) \
  __HEDDLE_HOST_DEVICE explicit Type(Pair low, Pair high) : __x(two(low) | two(high) << 2 * __heddle::Format::slot) {}

// `CONSTRUCTORS` and `CASTS` each name __HEDDLE_KEEP or __HEDDLE_OMIT.
// clang-format off
#define __HEDDLE_SMALL_FLOATS(One, Two, Four, family, Format, CONSTRUCTORS, CASTS)                                     \
  struct One {                                                                                                         \
    __HEDDLE_SMALL_STORAGE(One, __nv_##family##_storage_t, Format)                                                     \
    CONSTRUCTORS(                                                                                                      \
        __HEDDLE_SMALL_FROM(One, float, one) __HEDDLE_SMALL_FROM(One, double, one)                                     \
        __HEDDLE_SMALL_FROM(One, __half, one) __HEDDLE_SMALL_FROM(One, __nv_bfloat16, one)                             \
        __HEDDLE_SMALL_FROM_INTEGERS(One, short) __HEDDLE_SMALL_FROM_INTEGERS(One, int)                                \
        __HEDDLE_SMALL_FROM_INTEGERS(One, long) __HEDDLE_SMALL_FROM_INTEGERS(One, long long))                          \
    CASTS(                                                                                                             \
        __HEDDLE_SMALL_TO(float, part(0)) __HEDDLE_SMALL_TO(double, part(0)) __HEDDLE_SMALL_TO(bool, part(0) != 0)     \
        __HEDDLE_SMALL_TO(__half, __float2half(part(0))) __HEDDLE_SMALL_TO(__nv_bfloat16, __float2bfloat16(part(0)))   \
        __HEDDLE_SMALL_TO_INTEGERS(char) __HEDDLE_SMALL_TO_INTEGER(signed char) __HEDDLE_SMALL_TO_INTEGERS(short)      \
        __HEDDLE_SMALL_TO_INTEGERS(int) __HEDDLE_SMALL_TO_INTEGERS(long) __HEDDLE_SMALL_TO_INTEGERS(long long))        \
  };                                                                                                                   \
  struct Two {                                                                                                         \
    __HEDDLE_SMALL_STORAGE(Two, __nv_##family##x2_storage_t, Format)                                                   \
    CONSTRUCTORS(                                                                                                      \
        __HEDDLE_SMALL_FROM(Two, float2, two) __HEDDLE_SMALL_FROM(Two, double2, two)                                   \
        __HEDDLE_SMALL_FROM(Two, __half2, two) __HEDDLE_SMALL_FROM(Two, __nv_bfloat162, two))                          \
    CASTS(                                                                                                             \
        __HEDDLE_SMALL_TO(float2, make_float2(part(0), part(1)))                                                       \
        __HEDDLE_SMALL_TO(__half2, __floats2half2_rn(part(0), part(1)))                                                \
        __HEDDLE_SMALL_TO(__nv_bfloat162, __floats2bfloat162_rn(part(0), part(1))))                                    \
  };                                                                                                                   \
  struct Four {                                                                                                        \
    __HEDDLE_SMALL_STORAGE(Four, __nv_##family##x4_storage_t, Format)                                                  \
    CONSTRUCTORS(                                                                                                      \
        __HEDDLE_SMALL_FROM(Four, float4, four) __HEDDLE_SMALL_FROM(Four, double4, four)                               \
        __HEDDLE_SMALL_FROM(Four, double4_16a, four) __HEDDLE_SMALL_FROM(Four, double4_32a, four)                      \
        __HEDDLE_SMALL_FROM_PAIRS(Four, __half2, Format) __HEDDLE_SMALL_FROM_PAIRS(Four, __nv_bfloat162, Format))      \
    CASTS(__HEDDLE_SMALL_TO(float4, make_float4(part(0), part(1), part(2), part(3))))                                  \
  };
// clang-format on
// Expands its arguments first, so that one of them may stand for two.
#define __HEDDLE_SMALL_TYPES(...) __HEDDLE_SMALL_FLOATS(__VA_ARGS__)
