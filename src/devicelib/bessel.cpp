// Bessel functions. They are rare, so this aims at small code, and float goes through double.
//
// Orders 0 and 1 sum the power series as pairs up to `series_limit`, and Hankel's expansion beyond. Beside a zero,
// where the series cancels, they use the Taylor series that Bessel's equation gives. Higher orders use recurrences.
#include "exponential.h"
#include "logarithm.h"
#include "trigonometry.h"

namespace heddle::devicelib {
namespace {

using C = Constants<double>;
enum class Kind { First, Second, Modified };
constexpr double series_limit = 20, two_over_pi = 0.63661977236758134, one_over_root_pi = 0.56418958354775629;

// J = sum of t(k), with t(k) = (x/2)^n (-x^2/4)^k / (k! (k+n)!). I lacks the minus sign.
// Y pi/2 = (log(x/2) + gamma) J - n/x - sum of t(k) (H(k) + H(k+n)) / 2, where H are the harmonic numbers.
double power_series(Kind kind, int order, double x) {
  Pair<double> ratio = exact_product(x / 2, kind == Kind::Modified ? x / 2 : -x / 2);
  Pair<double> term = {order == 0 ? 1 : x / 2, 0}, sum = term;
  Pair<double> harmonic = {order / 2.0, 0}, weighted = term * harmonic;
#pragma nounroll
  for (double k = 1; k < 12 + 2 * x; k += 1) {
    double divisor = k * (k + order);
    term = term * ratio / divisor;
    sum = sum + term;
    harmonic = harmonic + Pair<double>{k + order / 2.0, 0} / divisor;
    weighted = weighted + term * harmonic;
  }
  if (kind != Kind::Second) return sum.high;
  if (order == 1 && x < 0x1p-60) return -two_over_pi / x;
  Pair<double> factor = precise_log(x) + C::euler_gamma + exact_sum(-C::ln_2.high, -C::ln_2.low);
  return collapse((factor * sum + weighted * -1 + Pair<double>{-1.0 * order, 0} / x) * two_over_pi);
}

// Each term of the solution of x^2 y'' + x y' + (x^2 - n^2) y = 0 follows from the four before it.
double beside_zero(int order, double zero, double slope, double offset) {
  double ratio = offset / zero, square = offset * offset;
  double terms[4] = {slope * offset, 0, 0, 0}, rest = 0;
#pragma nounroll
  for (double k = 0; k < 28; k += 1) {
    double next = (k + 1) * (2 * k + 1) * ratio * terms[0] + ((k * k - order) * ratio * ratio + square) * terms[1] +
                  square * ratio * (2 * terms[2] + ratio * terms[3]);
    terms[3] = terms[2], terms[2] = terms[1], terms[1] = terms[0];
    terms[0] = -next / ((k + 1) * (k + 2));
    rest += terms[0];
  }
  return fma(slope, offset, rest);
}

double asymptotic(Kind kind, int order, double x) {
  double term = 1, even = 0, odd = 0, sign = kind == Kind::Modified ? 1 : -1;
#pragma nounroll
  for (double k = 1; k < 32; k += 2) {
    term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x;
    odd += term;
    term *= sign * (4 * order - (2 * k + 1) * (2 * k + 1)) / (8 * k + 8) / x;
    even += term;
  }
  double amplitude = one_over_root_pi / sqrt(x);
  if (kind == Kind::Modified) {
    Scaled<double> growth = precise_exp<double>({x, 0});
    double factor = 0.39894228040143268 / sqrt(at_most(x, exp_limit<double>)) * growth.fraction;
    return scale(fma(factor, even - odd, factor), growth.exponent);
  }
  if (x == infinity<double>) return 0;
  auto [sine, cosine] = rotate(sine_and_cosine(x), -order - (kind == Kind::Second ? 1 : 0));
  return amplitude * ((1 + even) * (cosine + sine) - odd * (sine - cosine));
}

// For x >= 0.
__attribute__((noinline)) double low_order(Kind kind, int order, double x) {
  if (!(x < series_limit)) return asymptotic(kind, order, x);
  if (kind != Kind::Modified) {
    int first = 3 * (order + (kind == Kind::Second ? 2 : 0));
#pragma nounroll
    for (int row = first; row < first + 3; ++row) {
      double offset = x - bessel_zeros[row][0] - bessel_zeros[row][1];
      if (fabs(offset) < 0.125) return beside_zero(order, bessel_zeros[row][0], bessel_zeros[row][2], offset);
    }
  }
  return power_series(kind, order, x);
}

double recur_upwards(Kind kind, int order, double x) {
  double before = 0, value = 0;
#pragma nounroll
  for (int k = order == 1 ? 1 : 0; k <= order && fabs(value) != infinity<double>; ++k) {
    double next = k < 2 ? low_order(kind, k, x) : fma(2.0 * (k - 1) / x, value, -before);
    before = value;
    value = next;
  }
  return value;
}

// Miller's method, for x < n, where J falls with the order and the upward recurrence is unstable.
double recur_downwards(int order, double x) {
  double ratio = 0, product = 1;  // J(k) / J(k-1), and J(n) / J(k-1)
#pragma nounroll
  for (long k = order + 20L + static_cast<long>(8 * sqrt(x)); k > 1; --k) {
    ratio = x / fma(-x, ratio, 2.0 * static_cast<double>(k));
    if (k <= order) product *= ratio;
  }
  // Start from the larger of J(0) and J(1).
  double j0_over_j1 = 2 / x - ratio;
  bool from_one = fabs(j0_over_j1) < 1;
  return low_order(Kind::First, from_one ? 1 : 0, x) * (from_one ? product : product / j0_over_j1);
}

double with_parity(int order, double x, double value) { return order % 2 == 1 && is_negative(x) ? -value : value; }

}  // namespace

template <class Real>
HEDDLE_INLINE Real jn(int order, double x) {
  if (order < 0) return not_a_number<Real>;
  double size = fabs(x);
  bool downwards = order > 1 && size < order;
  return with_parity(order, x, downwards ? recur_downwards(order, size) : recur_upwards(Kind::First, order, size));
}

template <class Real>
HEDDLE_INLINE Real yn(int order, double x) {
  if (order < 0 || x < 0) return not_a_number<Real>;
  return x == 0 ? -infinity<Real> : recur_upwards(Kind::Second, order, x);
}

template <class Real>
HEDDLE_INLINE Real modified(int order, double x) {
  return with_parity(order, x, low_order(Kind::Modified, order, fabs(x)));
}

#define HEDDLE_FIXED_ORDER(name, function, order) \
  template <class Real>                           \
  HEDDLE_INLINE Real name(Real x) {               \
    return function<Real>(order, x);              \
  }                                               \
  HEDDLE_EXPORT_UNARY(name)
HEDDLE_FIXED_ORDER(j0, jn, 0)
HEDDLE_FIXED_ORDER(j1, jn, 1)
HEDDLE_FIXED_ORDER(y0, yn, 0)
HEDDLE_FIXED_ORDER(y1, yn, 1)
HEDDLE_FIXED_ORDER(cyl_bessel_i0, modified, 0)
HEDDLE_FIXED_ORDER(cyl_bessel_i1, modified, 1)
HEDDLE_EXPORT(Real, jn, (int order, Real x), (order, x))
HEDDLE_EXPORT(Real, yn, (int order, Real x), (order, x))

}  // namespace heddle::devicelib
