// The error function, its complement and their inverses. The tails rest on erfcx(x) = e^(x^2) erfc(x), which is smooth.
#include "exponential.h"
#include "logarithm.h"

namespace heddle::devicelib {

constexpr double root_two = 1.4142135623730950, half_root_pi = 0.88622692545275801;

template <class Real>
HEDDLE_INLINE Real erf(Real x) {
  using C = Constants<Real>;
  Real size = at_most(fabs(x), by_type<Real>(4, 6));
  if (size < 1) return copysign(fma(polynomial(size * size, C::erf), size, size), x);
  return copysign(1 - moderate_exp(polynomial(size - 1, C::erf_far)), x);
}

// For 0 <= x < 2^60.
template <class Real>
HEDDLE_INLINE Real positive_erfcx(Real x) {
  Real twice = 2 * x;
  Real p = polynomial(fma(twice, 1 / (x + 4), -1), Constants<Real>::erfcx);
  Real reciprocal = 1 / (1 + twice);
  Real quotient = fma(p, reciprocal, reciprocal);
  return fma(fma(-quotient, twice, 1 - quotient) + p, reciprocal, quotient);
}

template <class Real>
HEDDLE_INLINE Real erfcx(Real x) {
  Real positive = select(x > Real(0x1p59), Real(0.56418958354775629) / x, positive_erfcx(at_most(fabs(x), 0x1p59)));
  Scaled<Real> growth = precise_exp(exact_product(x, x));
  return select(x < 0, scale(growth.fraction, growth.exponent + 1) - positive, positive);
}

// erfc(x) 2^exponent for x >= 0, given -x^2.
template <class Real>
HEDDLE_INLINE Real upper_tail(Real x, Pair<Real> negative_square, int exponent) {
  Scaled<Real> decay = precise_exp(negative_square);
  return scale(positive_erfcx(at_most(x, 30)) * decay.fraction, decay.exponent + exponent);
}

template <class Real>
HEDDLE_INLINE Real erfc(Real x) {
  Real tail = upper_tail(fabs(x), exact_product(x, -x), 0);
  return select(x < 0, 2 - tail, tail);
}

template <class Real>
HEDDLE_INLINE Real normcdf(Real x) {
  Real tail = upper_tail(fabs(x) * Real(root_two / 2), exact_product(x, x * Real(-0.5)), -1);
  return select(x > 0, 1 - tail, tail);
}

// The x >= 0 with erf(x) = y and erfc(x) = tail. The smaller of the two must be exact.
template <class Real>
HEDDLE_INLINE Real invert(Real y, Real tail) {
  using C = Constants<Real>;
  Real w = -log(select(y < Real(0.5), fma(-y, y, 1), fma(tail, y, tail)));
  Real x = fma(polynomial(w, C::erfinv), y, y);
  if (w > 5) {
    Real root = sqrt(w);
    x = y * fma(polynomial(log(w) - 3, C::erfinv_far), root, root);
  }
  if constexpr (sizeof(Real) == sizeof(double)) {
    Real log_of_tail = log(tail);
#pragma nounroll
    for (int step = 0; step < 2; ++step) {  // Newton's method, on erf or on log erfc.
      if (x < 1) {
        x = fma((y - fma(polynomial(x * x, C::erf), x, x)) * moderate_exp(x * x), half_root_pi, x);
      } else {
        Real scaled = positive_erfcx(x);
        x = fma((fma(-x, x, -log_of_tail) + log(scaled)) * scaled, half_root_pi, x);
      }
    }
  }
  return select(tail == 0, infinity<Real>, x);
}

template <class Real>
HEDDLE_INLINE Real erfinv(Real y) {
  return copysign(invert(fabs(y), 1 - fabs(y)), y);
}

template <class Real>
HEDDLE_INLINE Real erfcinv(Real tail) {
  return copysign(invert(fabs(1 - tail), select(tail > 1, 2 - tail, tail)), 1 - tail);
}

template <class Real>
HEDDLE_INLINE Real normcdfinv(Real probability) {
  return fma(erfcinv(2 * probability), -root_two, 0);
}

HEDDLE_EXPORT_UNARY(erf)
HEDDLE_EXPORT_UNARY(erfc)
HEDDLE_EXPORT_UNARY(erfcx)
HEDDLE_EXPORT_UNARY(normcdf)
HEDDLE_EXPORT_UNARY(erfinv)
HEDDLE_EXPORT_UNARY(erfcinv)
HEDDLE_EXPORT_UNARY(normcdfinv)

}  // namespace heddle::devicelib
