// e^x = 2^n e^r, where n is the integer nearest to x / ln 2 and a polynomial gives e^r.
#pragma once

#include "coefficients.h"

namespace heddle::devicelib {

// Beyond this, e^x has overflowed or underflowed, and 2^n still suits `scale`.
template <class Real>
constexpr Real exp_limit = by_type<Real>(110, 760);

// fraction 2^exponent
template <class Real>
struct Scaled {
  Real fraction;
  Int<Real> exponent;
};

template <class Real>
HEDDLE_INLINE Real exp_near_zero(Real r) {
  return fma(fma(polynomial(r, Constants<Real>::exp), r, 1), r, 1);
}

template <class Real>
HEDDLE_INLINE Scaled<Real> unscaled_exp(Real x) {
  using C = Constants<Real>;
  Rounded<Real> n = round_product(x, C::log2_e.high);
  return {exp_near_zero(fma(n.real, -C::ln_2.low, fma(n.real, -C::ln_2.high, x))), n.integer};
}

// For an x whose result is a normal number.
template <class Real>
HEDDLE_INLINE Real moderate_exp(Real x) {
  Scaled<Real> result = unscaled_exp(x);
  return result.fraction * power_of_two<Real>(result.exponent);
}

// Close enough that a result which can be represented, such as 3^2, comes out exactly.
template <class Real>
HEDDLE_INLINE Scaled<Real> precise_exp(Pair<Real> x) {
  using C = Constants<Real>;
  Real limited = at_least(at_most(x.high, exp_limit<Real>), -exp_limit<Real>);
  Rounded<Real> n = round_product(limited, C::log2_e.high);
  Real high = fma(n.real, -C::ln_2.high, limited);
  Real low = fma(n.real, -C::ln_2.low, select(limited != x.high, 0, x.low));
  Real r = high + low;
  Pair<Real> head = exact_ordered_sum(1, high);
  return {head.high + fma(r * r, polynomial(r, C::exp), head.low + low), n.integer};
}

}  // namespace heddle::devicelib
