#include "exponential.h"
#include "logarithm.h"

namespace heddle::devicelib {

template <class Real>
HEDDLE_INLINE Real half_exp(Real x) {
  Scaled<Real> power = precise_exp<Real>({x, 0});
  return scale(power.fraction, power.exponent - 1);
}

template <class Real>
HEDDLE_INLINE Real sinh(Real x) {
  Real size = fabs(x), half = half_exp(size);
  return copysign(select(size < 1, odd_polynomial(size, Constants<Real>::sinh), fma(1 / half, -0.25, half)), x);
}

template <class Real>
HEDDLE_INLINE Real cosh(Real x) {
  Real half = half_exp(fabs(x));
  return fma(1 / half, 0.25, half);
}

// With size = n ln(2) / 2 + r, this is the rule for the tanh of a sum, whose first term is (1 - 2^-n) / (1 + 2^-n).
// A GPU's reciprocal may differ from a CPU's in its last bit. The last line hides that: tanh_bits.cu tries each float.
HEDDLE_INLINE float tanh_of_size(float size) {
  using C = Constants<float>;
  size = at_most(size, 10);
  Rounded<float> n = round_product(size, -2 * C::log2_e.high);
  float rest = odd_polynomial(fma(n.real, collapse(C::ln_2) / 2, size), C::tanh);
  float power = power_of_two<float>(n.integer), less = 1 - power, more = 1 + power;
  float above = fma(more, rest, less), below = fma(less, rest, more);
  float reciprocal = __nvvm_rcp_approx_ftz_f(below), estimate = above * reciprocal;
  return fma(fma(-below, estimate, above), reciprocal, estimate);
}

HEDDLE_INLINE double tanh_of_size(double size) {
  using C = Constants<double>;
  if (size < 1) return odd_polynomial(size, C::tanh);
  double u = moderate_exp(-2 * at_most(size, 20));
  return fma(polynomial(u, C::tanh_far), u, 1);
}

template <class Real>
HEDDLE_INLINE Real tanh(Real x) {
  return copysign(tanh_of_size(fabs(x)), x);
}

// log(1 + excess), or log(2 size) where the two are the same but the excess could overflow.
template <class Real>
HEDDLE_INLINE Real log_of_sum(Real size, Real excess) {
  bool large = size > by_type<Real>(0x1p28, 0x1p56);
  return log1p(select(large, size, excess)) + select(large, collapse(Constants<Real>::ln_2), Real(0));
}

template <class Real>
HEDDLE_INLINE Real asinh(Real x) {
  Real size = fabs(x);
  return copysign(log_of_sum(size, fma(size / (1 + sqrt(fma(size, size, 1))), size, size)), x);
}

template <class Real>
HEDDLE_INLINE Real acosh(Real x) {
  Real above = x - 1;
  return select(x < 1, not_a_number<Real>, log_of_sum(x, above + sqrt(fma(above, above, 2 * above))));
}

template <class Real>
HEDDLE_INLINE Real atanh(Real x) {
  Real size = fabs(x);
  Real result = Real(0.5) * log1p(fma(size / (1 - size), 2 * size, 2 * size));
  return select(size > 1, not_a_number<Real>, copysign(result, x));
}

HEDDLE_EXPORT_UNARY(sinh)
HEDDLE_EXPORT_UNARY(cosh)
HEDDLE_EXPORT_UNARY(tanh)
HEDDLE_EXPORT_UNARY(asinh)
HEDDLE_EXPORT_UNARY(acosh)
HEDDLE_EXPORT_UNARY(atanh)

}  // namespace heddle::devicelib
