// Powers, roots and norms.
#include "exponential.h"
#include "logarithm.h"

namespace heddle::devicelib {

template <class Real>
HEDDLE_INLINE Real pow(Real x, Real y) {
  if (__builtin_constant_p(y)) {
    if (y == 1) return x;
    if (y == 2) return x * x;
    if (y == 3) return x * x * x;  // Two roundings, and the programming guide allows a double 2 ulp.
    if (y == 4 && sizeof(Real) == sizeof(float)) return x * x * (x * x);
    if (y == -1) return 1 / x;
  }
  Real size = fabs(x);
  Scaled<Real> power = precise_exp(precise_log(size) * y);
  Real result = scale(power.fraction, power.exponent);
  if (__builtin_expect(is_finite_and_positive(x) & (fabs(y) <= largest<Real>), true)) return result;

  result = select(is_finite_and_positive(size), result, select((size > 1) == (y > 0), infinity<Real>, Real(0)));
  result = select((x != x) | (y != y), x + y, result);
  result = select((y == 0) | (x == 1) | ((size == 1) & (y == y)), 1, result);
  bool whole = trunc(y) == y;
  Real half = y * Real(0.5);
  result = select(whole & (trunc(half) != half) & is_negative(x), -result, result);
  return select(!whole & is_finite_and_positive(-x), not_a_number<Real>, result);
}

template <class Real>
HEDDLE_INLINE Real rsqrt(Real x) {
  if constexpr (sizeof(Real) == sizeof(double)) {
    return __nvvm_rsqrt_approx_d(x);
  } else {
    return flushes_to_zero() ? __nvvm_rsqrt_approx_ftz_f(x) : __nvvm_rsqrt_approx_f(x);
  }
}

// |x| times `factor` cubed, and its reciprocal cube root to over half the precision.
template <class Real>
struct CubeRootStart {
  Real size, factor, reciprocal;
};

template <class Real>
HEDDLE_INLINE CubeRootStart<Real> start_cube_root(Real x) {
  Real factor = select(fabs(x) < Real(0x1p-60), 0x1p24, Real(1));
  Real size = fabs(x) * (factor * factor * factor);
  // The bits of a number are close to its logarithm, so a third of them is good to 4%.
  constexpr int shift = 8 * sizeof(Real) - 32;
  constexpr unsigned origin = sizeof(Real) == sizeof(float) ? 0x54a21d2a : 0x553ef0ff;
  Real y =
      from_bits<Real>(static_cast<Bits<Real>>(origin - static_cast<unsigned>(to_bits(size) >> shift) / 3) << shift);
  for (int bits = 4; 2 * bits < fraction_bits<Real>; bits *= 4) {
    Real error = fma(-size * y, y * y, 1);
    y = fma(y * error, fma(fma(error, 14.0 / 81, 2.0 / 9), error, 1.0 / 3), y);
  }
  return {size, factor, y};
}

template <class Real>
HEDDLE_INLINE Real cbrt(Real x) {
  auto [size, factor, y] = start_cube_root(x);
  Real root = size * y * y;
  Pair<Real> square = exact_product(root, root);
  root = fma(fma(-square.low, root, fma(-square.high, root, size)), y * y * Real(1.0 / 3), root);
  return select(is_finite_and_positive(size), copysign(root * select(factor == 1, 1, Real(0x1p-24)), x), x);
}

template <class Real>
HEDDLE_INLINE Real rcbrt(Real x) {
  auto [size, factor, y] = start_cube_root(x);
  Pair<Real> product = exact_product(size, y) * exact_product(y, y);
  Real root = fma(((1 - product.high) - product.low) * Real(1.0 / 3), y, y) * factor;
  return copysign(select(size == 0, infinity<Real>, select(size == infinity<Real>, 0, root)), x);
}

// The sum of the squares of the values, each first multiplied by 2^-exponent so that nothing overflows.
template <class Real>
struct SumOfSquares {
  Pair<Real> sum;
  Int<Real> exponent;
  bool infinite;  // Even if another value is a NaN.
};

template <class Real>
HEDDLE_INLINE SumOfSquares<Real> sum_squares(int count, const Real* values) {
  Real most = smallest_normal<Real>;
  for (int i = 0; i < count; ++i) most = at_least(most, fabs(values[i]));
  Int<Real> exponent = (to_bits(at_most(most, power_of_two<Real>(bias<Real> - 1))) >> fraction_bits<Real>)-bias<Real>;
  Pair<Real> sum = {0, 0};
  for (int i = 0; i < count; ++i) {
    Real scaled = values[i] * power_of_two<Real>(-exponent);
    sum = i == 0 ? exact_product(scaled, scaled) : sum + exact_product(scaled, scaled);
  }
  return {sum, exponent, most == infinity<Real>};
}

template <class Real>
HEDDLE_INLINE Real norm(int count, const Real* values) {
  auto [sum, exponent, infinite] = sum_squares(count, values);
  return select(infinite, infinity<Real>, sqrt(sum.high) * power_of_two<Real>(exponent));
}

template <class Real>
HEDDLE_INLINE Real rnorm(int count, const Real* values) {
  auto [sum, exponent, infinite] = sum_squares(count, values);
  Real y = rsqrt(sum.high);
  Pair<Real> product = sum * y * y;
  y = select(sum.high == 0, y, fma((1 - product.high) - product.low, y * Real(0.5), y));
  return select(infinite, 0, y * power_of_two<Real>(-exponent));
}

#define HEDDLE_NORM_OF_ARGUMENTS(name, norm)          \
  template <class Real, class... Rest>                \
  HEDDLE_INLINE Real name(Real first, Rest... rest) { \
    const Real values[] = {first, rest...};           \
    return norm(1 + sizeof...(rest), values);         \
  }
HEDDLE_NORM_OF_ARGUMENTS(hypot, norm)
HEDDLE_NORM_OF_ARGUMENTS(norm3d, norm)
HEDDLE_NORM_OF_ARGUMENTS(norm4d, norm)
HEDDLE_NORM_OF_ARGUMENTS(rhypot, rnorm)
HEDDLE_NORM_OF_ARGUMENTS(rnorm3d, rnorm)
HEDDLE_NORM_OF_ARGUMENTS(rnorm4d, rnorm)

HEDDLE_EXPORT_BINARY(pow)
HEDDLE_EXPORT_UNARY(rsqrt)
HEDDLE_EXPORT_UNARY(cbrt)
HEDDLE_EXPORT_UNARY(rcbrt)
HEDDLE_EXPORT_BINARY(hypot)
HEDDLE_EXPORT_BINARY(rhypot)
HEDDLE_EXPORT(Real, norm3d, (Real x, Real y, Real z), (x, y, z))
HEDDLE_EXPORT(Real, rnorm3d, (Real x, Real y, Real z), (x, y, z))
HEDDLE_EXPORT(Real, norm4d, (Real x, Real y, Real z, Real w), (x, y, z, w))
HEDDLE_EXPORT(Real, rnorm4d, (Real x, Real y, Real z, Real w), (x, y, z, w))
HEDDLE_EXPORT(Real, norm, (int count, const Real* values), (count, values))
HEDDLE_EXPORT(Real, rnorm, (int count, const Real* values), (count, values))

}  // namespace heddle::devicelib
