// The vocabulary of the device math library.
//
// Each function is one template for float and double. It runs as a SIMD lane on a CPU, so the common ones avoid
// branches, tables and division: they compute every case and `select`. The library is compiled without contraction,
// so an operation is fused only where `fma` is written.
#pragma once

#define HEDDLE_INLINE __attribute__((always_inline)) inline
#define HEDDLE_TABLE static const __attribute__((address_space(1)))

// Defines C's `name` and `namef` from the template of that name. `Real` may appear in the types.
#define HEDDLE_EXPORT(Result, name, parameters, arguments)                         \
  namespace export_double {                                                        \
  using Real = double;                                                             \
  extern "C" Result name parameters { return devicelib::name<Real> arguments; }    \
  }                                                                                \
  namespace export_float {                                                         \
  using Real = float;                                                              \
  extern "C" Result name##f parameters { return devicelib::name<Real> arguments; } \
  }
#define HEDDLE_EXPORT_UNARY(name) HEDDLE_EXPORT(Real, name, (Real x), (x))
#define HEDDLE_EXPORT_BINARY(name) HEDDLE_EXPORT(Real, name, (Real x, Real y), (x, y))

namespace heddle::devicelib {

template <class Real>
struct Format;
template <>
struct Format<float> {
  using Int = int;
  using Bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
};
template <>
struct Format<double> {
  using Int = long;
  using Bits = unsigned long;
  static constexpr int fraction_bits = 52, bias = 1023;
};

template <class Real>
using Int = typename Format<Real>::Int;
template <class Real>
using Bits = typename Format<Real>::Bits;
template <class Real>
constexpr int fraction_bits = Format<Real>::fraction_bits;
template <class Real>
constexpr int bias = Format<Real>::bias;
template <class Real>
constexpr Real infinity = __builtin_inff();
template <class Real>
constexpr Real largest = static_cast<Real>(sizeof(Real) == sizeof(float) ? __FLT_MAX__ : __DBL_MAX__);
template <class Real>
constexpr Real not_a_number = __builtin_nanf("");

template <class Type>
struct Identity {
  using type = Type;
};
// A parameter that converts to the type that the other parameters have decided.
template <class Type>
using Like = typename Identity<Type>::type;

template <class Real>
HEDDLE_INLINE constexpr Real by_type(double for_float, double for_double) {
  return static_cast<Real>(sizeof(Real) == sizeof(float) ? for_float : for_double);
}

// Whether the program was built with -ftz=true. Decided when the library is linked into it.
HEDDLE_INLINE bool flushes_to_zero() { return __nvvm_reflect("__CUDA_FTZ") != 0; }

template <class Real>
HEDDLE_INLINE constexpr Bits<Real> to_bits(Real x) {
  return __builtin_bit_cast(Bits<Real>, x);
}
template <class Real>
HEDDLE_INLINE constexpr Real from_bits(Bits<Real> bits) {
  return __builtin_bit_cast(Real, bits);
}

// Unlike `?:`, evaluates both sides, so that no branch is left.
template <class Value>
HEDDLE_INLINE Value select(bool condition, Like<Value> chosen, Value otherwise) {
  return condition ? chosen : otherwise;
}

template <class Real>
HEDDLE_INLINE Real fma(Real a, Like<Real> b, Like<Real> c) {
  return __builtin_elementwise_fma(a, b, c);
}

#define HEDDLE_INSTRUCTION(name, builtin)      \
  template <class Real>                        \
  HEDDLE_INLINE Real name(Real x) {            \
    return __builtin_elementwise_##builtin(x); \
  }
HEDDLE_INSTRUCTION(fabs, abs)
HEDDLE_INSTRUCTION(sqrt, sqrt)
HEDDLE_INSTRUCTION(rint, roundeven)
HEDDLE_INSTRUCTION(nearbyint, roundeven)
HEDDLE_INSTRUCTION(round, round)
HEDDLE_INSTRUCTION(trunc, trunc)
HEDDLE_INSTRUCTION(floor, floor)
HEDDLE_INSTRUCTION(ceil, ceil)
#undef HEDDLE_INSTRUCTION

template <class Real>
HEDDLE_INLINE Real copysign(Real size, Like<Real> sign) {
  return __builtin_elementwise_copysign(size, sign);
}
template <class Real>
HEDDLE_INLINE bool is_negative(Real x) {
  return static_cast<Int<Real>>(to_bits(x)) < 0;
}

// These keep a NaN.
template <class Real>
HEDDLE_INLINE Real at_most(Real x, Like<Real> limit) {
  return select(limit < x, limit, x);
}
template <class Real>
HEDDLE_INLINE Real at_least(Real x, Like<Real> limit) {
  return select(limit > x, limit, x);
}

// Not `x < infinity`, which LLVM turns into a test of the class, and that into a dozen integer instructions.
template <class Real>
HEDDLE_INLINE bool is_finite_and_positive(Real x) {
  return (x > 0) & (x <= largest<Real>);
}

// For an exponent that a normal number can have.
template <class Real>
HEDDLE_INLINE constexpr Real power_of_two(Int<Real> exponent) {
  return from_bits<Real>(static_cast<Bits<Real>>(exponent + bias<Real>) << fraction_bits<Real>);
}

template <class Real>
constexpr Real smallest_normal = power_of_two<Real>(1 - bias<Real>);

// x 2^exponent, for x near 1 and twice the normal range of exponents. Rounds once.
template <class Real>
HEDDLE_INLINE Real scale(Real x, Int<Real> exponent) {
  Bits<Real> both = exponent + 2 * bias<Real>, first = both << (fraction_bits<Real> - 1) & to_bits(infinity<Real>);
  return x * from_bits<Real>(first) * from_bits<Real>((both << fraction_bits<Real>)-first);
}

template <class Real>
struct Rounded {
  Real real;
  Int<Real> integer;
};

// The integer nearest to a b, if that is below 2^21. Adding a large number leaves it in the sum's lowest bits. With
// the biases in that number, `scale` need not add them.
template <class Real>
HEDDLE_INLINE Rounded<Real> round_product(Real a, Like<Real> b) {
  constexpr Real shifter = 3 * power_of_two<Real>(fraction_bits<Real> - 1) + 2 * bias<Real>;
  Real shifted = fma(a, b, shifter);
  return {shifted - shifter, static_cast<Int<Real>>(to_bits(shifted) - to_bits(shifter))};
}

template <int first = 0, class Real, int size>
HEDDLE_INLINE Real polynomial(Real x, const Real (&coefficients)[size]) {
  if constexpr (first == size - 1) {
    return coefficients[first];
  } else {
    return fma(polynomial<first + 1>(x, coefficients), x, coefficients[first]);
  }
}

// x + x^3 P(x^2)
template <class Real, int size>
HEDDLE_INLINE Real odd_polynomial(Real x, const Real (&coefficients)[size]) {
  Real square = x * x;
  return fma(polynomial(square, coefficients) * square, x, x);
}

}  // namespace heddle::devicelib
