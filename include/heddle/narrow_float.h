// Floating-point formats narrower than float, in portable C++.
//
// Every conversion into one goes through float. A wider source is first rounded "to odd": an inexact result gets its
// last bit set, which keeps all that the second rounding needs to know.
#pragma once

#include <math.h>

#include <limits>
#include <type_traits>

#include "attributes.h"

namespace __heddle {

// CUDA's suffixes: to nearest even, towards zero, up and down.
enum class Rounding { rn, rz, ru, rd };

template <class To, class From>
__HEDDLE_HOST_DEVICE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// `excess` has the sign of the exact value minus the rounded one.
template <class Bits, class Real>
__HEDDLE_HOST_DEVICE Real make_odd_if_inexact(Real rounded, double excess) {
  Bits bits = same_bits<Bits>(rounded);
  if (!(excess < 0 || excess > 0)) return rounded;
  bool too_large = (excess < 0) != (bits >> (8 * sizeof(Bits) - 1) != 0);
  return same_bits<Real>((bits - too_large) | 1);
}

__HEDDLE_HOST_DEVICE float to_odd_float(float x) { return x; }
__HEDDLE_HOST_DEVICE float to_odd_float(double x) {
  return make_odd_if_inexact<unsigned>(static_cast<float>(x), x - static_cast<double>(static_cast<float>(x)));
}
template <class Integer>
__HEDDLE_HOST_DEVICE float to_odd_float(Integer x) {
  if (sizeof(Integer) <= 2) return static_cast<float>(x);
  typedef typename std::conditional<sizeof(Integer) <= 4, unsigned, unsigned long long>::type Size;
  Size size = x > 0 ? Size(x) : Size(0) - Size(x);
  int excess_bits = 40 - __builtin_clzll(size | Size(1) << 23);
  Size dropped = (Size(1) << excess_bits) - 1;
  float result = static_cast<float>((size | ((size & dropped) + dropped)) & ~dropped);
  return x > 0 || x == 0 ? result : -result;
}

// a b + c, where a double holds the product exactly.
__HEDDLE_HOST_DEVICE float fma_to_odd_float(double a, double b, double c) {
  double product = a * b, sum = product + c, c_taken = sum - product;
  return to_odd_float(make_odd_if_inexact<unsigned long long>(sum, (product - (sum - c_taken)) + (c - c_taken)));
}

// Saturates. A NaN gives what a GPU's conversion gives.
template <class Integer>
__HEDDLE_HOST_DEVICE Integer to_integer(float x, Rounding mode) {
  typedef std::numeric_limits<Integer> Limits;
  constexpr Integer lowest = (Limits::min)(), highest = (Limits::max)();  // Programs define `min` as a macro.
  x = mode == Rounding::rn ? rintf(x) : mode == Rounding::ru ? ceilf(x) : mode == Rounding::rd ? floorf(x) : x;
  if (x != x) return sizeof(Integer) == 8 ? static_cast<Integer>(1ULL << 63) : 0;
  return x <= static_cast<float>(lowest)    ? lowest
         : x >= static_cast<float>(highest) ? highest
                                            : static_cast<Integer>(x);
}

template <int exponent_bits, int fraction_bits>
struct NarrowFormat {
  enum : unsigned {
    bias = (1U << (exponent_bits - 1)) - 1,
    sign = 1U << (exponent_bits + fraction_bits),
    infinity = sign - (1U << fraction_bits),
    not_a_number = sign - 1,
    one = bias << fraction_bits,
  };

  // The bits of |x|, as if the exponent field had no upper limit.
  static __HEDDLE_HOST_DEVICE unsigned round_size(float x, Rounding mode) {
    unsigned bits = same_bits<unsigned>(x), size = bits & 0x7fffffff;
#if defined(__CUDA_ARCH__)
    // A float's own addition rounds a subnormal. The host's might be in another mode.
    if (mode == Rounding::rn && exponent_bits < 8) {
      constexpr unsigned spare = 23 - fraction_bits, least_normal = (128 - bias) << 23;
      constexpr unsigned shifter = least_normal + (spare << 23);
      unsigned subnormal = same_bits<unsigned>(__nvvm_add_rn_f(same_bits<float>(size), same_bits<float>(shifter)));
      unsigned normal = size - ((127 - bias) << 23) + (1U << (spare - 1)) - 1 + (size >> spare & 1);
      return size < least_normal ? subnormal - shifter : normal >> spare;
    }
#endif
    int field = size >> 23 == 0 ? 1 : static_cast<int>(size >> 23);
    int exponent = field - 127 + static_cast<int>(bias), kept_exponent = exponent < 1 ? 1 : exponent;
    unsigned wide = size - (static_cast<unsigned>(field - kept_exponent) << 23);
    int shift = 23 - fraction_bits + kept_exponent - exponent;
    if (shift > 25) shift = 25;
    unsigned dropped = (1U << shift) - 1;
    if (mode == Rounding::rn) return (wide + dropped / 2 + (wide >> shift & 1)) >> shift;
    return (wide + (rounds_away(x, mode) ? dropped : 0)) >> shift;
  }

  static __HEDDLE_HOST_DEVICE bool rounds_away(float x, Rounding mode) {
    return mode == (sign_of(x) ? Rounding::rd : Rounding::ru);
  }
  static __HEDDLE_HOST_DEVICE unsigned sign_of(float x) { return (same_bits<unsigned>(x) >> 31) * sign; }

  static __HEDDLE_HOST_DEVICE unsigned from_float(float x, Rounding mode) {
    if (x != x) return not_a_number;
    bool may_be_infinite = mode == Rounding::rn || rounds_away(x, mode) || __builtin_isinf(x);
    unsigned size = round_size(x, mode), limit = may_be_infinite ? infinity : infinity - 1;
    return sign_of(x) | (size < limit ? size : limit);
  }

  // Takes the highest exponent as an ordinary one.
  static __HEDDLE_HOST_DEVICE float finite_to_float(unsigned bits) {
    unsigned size = bits & (sign - 1);
    float smallest = same_bits<float>((128 - bias - fraction_bits) << 23);
    float normal = same_bits<float>((size << (23 - fraction_bits)) + ((127 - bias) << 23));
    float result = size >> fraction_bits ? normal : static_cast<float>(size) * smallest;
    return bits & sign ? -result : result;
  }

  static __HEDDLE_HOST_DEVICE float to_float(unsigned bits) {
    if (exponent_bits == 8) return same_bits<float>(bits << (23 - fraction_bits));
    if ((bits & (sign - 1)) > infinity) return same_bits<float>(0x7fffffff);
    if ((bits & (sign - 1)) == infinity) return bits & sign ? -__builtin_inff() : __builtin_inff();
    return finite_to_float(bits);
  }
};

// Arithmetic on the bits of a 16-bit format, and on two of them in a word. Float has enough bits that rounding a
// sum or a product twice does no harm. A format hides these with instructions where the target has them.
template <class Format>
struct EmulatedArithmetic {
  static __HEDDLE_HOST_DEVICE unsigned short add(unsigned short a, unsigned short b) {
    return Format::from_float(Format::to_float(a) + Format::to_float(b), Rounding::rn);
  }
  static __HEDDLE_HOST_DEVICE unsigned short multiply(unsigned short a, unsigned short b) {
    return Format::from_float(Format::to_float(a) * Format::to_float(b), Rounding::rn);
  }
  static __HEDDLE_HOST_DEVICE unsigned short fuse(unsigned short a, unsigned short b, unsigned short c) {
    return Format::from_float(fma_to_odd_float(Format::to_float(a), Format::to_float(b), Format::to_float(c)),
                              Rounding::rn);
  }
  static __HEDDLE_HOST_DEVICE unsigned add_pair(unsigned a, unsigned b) {
    return add(a, b) | unsigned(add(a >> 16, b >> 16)) << 16;
  }
  static __HEDDLE_HOST_DEVICE unsigned multiply_pair(unsigned a, unsigned b) {
    return multiply(a, b) | unsigned(multiply(a >> 16, b >> 16)) << 16;
  }
  static __HEDDLE_HOST_DEVICE unsigned fuse_pair(unsigned a, unsigned b, unsigned c) {
    return fuse(a, b, c) | unsigned(fuse(a >> 16, b >> 16, c >> 16)) << 16;
  }
};

}  // namespace __heddle
