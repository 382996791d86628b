#include "exponential.h"

namespace heddle::devicelib {

template <class Real>
HEDDLE_INLINE Real exp(Real x) {
  // A GPU has no instruction that clamps a double, and a branch is shorter there.
  if constexpr (sizeof(Real) == sizeof(double))
    if (__builtin_expect(fabs(x) < 700, true)) return moderate_exp(x);
  Scaled<Real> result = unscaled_exp(at_least(at_most(x, exp_limit<Real>), -exp_limit<Real>));
  return scale(result.fraction, result.exponent);
}

template <class Real>
HEDDLE_INLINE Real exp2(Real x) {
  constexpr Real limit = by_type<Real>(160, 1100);
  x = at_least(at_most(x, limit), -limit);
  Rounded<Real> n = round_product(x, 1);
  Real r = x - n.real;
  return scale(fma(polynomial(r, Constants<Real>::exp2), r, 1), n.integer);
}

template <class Real>
HEDDLE_INLINE Real exp10(Real x) {
  Scaled<Real> result = precise_exp(Constants<Real>::ln_10 * x);
  return scale(result.fraction, result.exponent);
}

// 2^n (1 + r + r^2 P(r)) - 1, with the terms that cancel added first.
template <class Real>
HEDDLE_INLINE Real expm1(Real x) {
  using C = Constants<Real>;
  Real limited = at_least(at_most(x, by_type<Real>(89, 710)), -40);
  Rounded<Real> n = round_product(limited, C::log2_e.high);
  Real high = fma(n.real, -C::ln_2.high, limited), low = n.real * -C::ln_2.low;
  Real r = high + low;
  Real tail = fma(r * r, polynomial(r, C::expm1), low);
  Real half_power = power_of_two<Real>(n.integer - 1);  // 2^n itself may overflow.
  Pair<Real> offset = exact_sum(half_power, -0.5);
  Pair<Real> head = exact_ordered_sum(offset.high, half_power * high);
  Real half = head.high + fma(half_power, tail, head.low + offset.low);
  return select(fabs(x) < Real(0x1p-60), x, half + half);
}

HEDDLE_EXPORT_UNARY(exp)
HEDDLE_EXPORT_UNARY(exp2)
HEDDLE_EXPORT_UNARY(exp10)
HEDDLE_EXPORT_UNARY(expm1)

}  // namespace heddle::devicelib
