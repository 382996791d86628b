// gamma(n + f) is gamma(1 + f) times or over the factors f + k in between, which are exact and multiplied as a pair.
#include "logarithm.h"
#include "trigonometry.h"

namespace heddle::devicelib {

constexpr int stirling_limit = 20;

// The product of the factors starts from `start`.
template <class Real>
HEDDLE_INLINE Pair<Real> gamma_by_factors(Real x, Real start) {
  using C = Constants<Real>;
  Real n = rint(x), f = x - n;
  Pair<Real> product = {start, 0};
  for (Real k = n > 0 ? 1 : n, end = n > 0 ? n : 1; k < end; k += 1) product = product * (f + k);
  Pair<Real> reciprocal = Pair<Real>{1, 0} + (C::euler_gamma + exact_product(polynomial(f, C::gamma), f)) * f;
  Pair<Real> dividend = n > 0 ? product : Pair<Real>{1, 0}, divisor = n > 0 ? reciprocal : product * reciprocal;
  Pair<Real> quotient = dividend / divisor.high;
  return exact_ordered_sum(quotient.high, fma(-quotient.high, divisor.low / divisor.high, quotient.low));
}

template <class Real>
HEDDLE_INLINE Real tgamma(Real x) {
  if (x > by_type<Real>(36, 172)) return infinity<Real>;
  if (fabs(x) < Real(0x1p-60)) return 1 / x;
  if (x < 0 && x == rint(x)) return not_a_number<Real>;
  if (x < by_type<Real>(-45, -190)) return trunc(floor(x) / 2) == floor(x) / 2 ? 0.0 : -0.0;
  Real start = fabs(x) > stirling_limit ? by_type<Real>(0x1p-90, 0x1p-300) : 1;  // Lest the product overflow.
  return gamma_by_factors(x, start).high * (x > 0 ? 1 / start : start);
}

template <class Real>
HEDDLE_INLINE Real lgamma(Real x) {
  Real size = fabs(x);
  if (size == infinity<Real> || (x <= 0 && x == rint(x))) return infinity<Real>;
  if (size < Real(0x1p-60)) return -log(size);
  if (size < stirling_limit) {
    Pair<Real> gamma = gamma_by_factors<Real>(x, 1);
    return log(fabs(gamma.high)) + gamma.low / gamma.high;
  }
  static constexpr Real bernoulli[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188};
  Real reciprocal = 1 / size;
  Real correction = fma(polynomial(reciprocal * reciprocal, bernoulli), reciprocal, 0.41893853320467274);
  Real stirling = fma(size - Real(0.5), log(size) - 1, correction);
  if (x > 0) return stirling;
  return log(Constants<Real>::pi.high / fabs(x * sinpi(x))) - stirling;
}

HEDDLE_EXPORT_UNARY(tgamma)
HEDDLE_EXPORT_UNARY(lgamma)

}  // namespace heddle::devicelib
