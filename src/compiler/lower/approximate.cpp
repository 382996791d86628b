// The transcendental `.approx` instructions, as a range reduction and a short Taylor series. They are within the
// errors that the PTX ISA states, but do not give a GPU's bits.
#include <limits>
#include <numbers>

#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

using std::numbers::ln2;
constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The coefficients start with the constant term.
Val polynomial(Val x, const std::vector<double>& coefficients) {
  Val sum = x.real_constant(coefficients.back());
  for (size_t i = coefficients.size() - 1; i--;) sum = fma(sum, x, coefficients[i]);
  return sum;
}

/// `scale^n / n!` for `count` values of n, from `first` by `step`. Every other sign is negative if `step` is 2.
std::vector<double> taylor(double scale, unsigned first, unsigned step, unsigned count) {
  std::vector<double> coefficients;
  double term = 1;
  for (unsigned n = 0; coefficients.size() < count; term *= scale / ++n)
    if (n >= first && (n - first) % step == 0)
      coefficients.push_back(step == 2 && coefficients.size() % 2 ? -term : term);
  return coefficients;
}

Val exp2(Val x) {
  constexpr double kRounder = 0x1.8p23;  // Adding it leaves the nearest integer in the low bits.
  x = select(x > 129, 129, select(x < -152, -152, x));
  Val shifted = x + kRounder, whole = shifted.as_integer() - x.real_constant(kRounder).as_integer();
  Val result = polynomial(x - (shifted - kRounder), taylor(ln2, 0, 1, 8));
  // Two factors reach the subnormals and infinity.
  Val half = shift_right(whole, 1, true);
  for (Val exponent : {half, whole - half}) result = result * (((exponent + 127) & 0xFF) << 23).as_float();
  return result;
}

Val log2(Val x) {
  constexpr uint32_t kHalfRootOfTwo = 0x3F3504F3;
  Val is_tiny = x < 0x1p-126, bits = select(is_tiny, x * 0x1p24, x).as_integer();
  Val exponent = shift_right(bits - kHalfRootOfTwo, 23, true), fraction = (bits - (exponent << 23)).as_float();
  Val s = (fraction - 1) / (fraction + 1);  // log(fraction) = 2 atanh(s)
  Val series = polynomial(s * s, {2 / ln2, 2 / ln2 / 3, 2 / ln2 / 5, 2 / ln2 / 7, 2 / ln2 / 9});
  Val result = fma(s, series, select(is_tiny, exponent - 24, exponent).to_float(32, true));
  Val special = select(equal(x, 0), -kInfinity, select(x > 0, x, std::numeric_limits<double>::quiet_NaN()));
  return select((x > 0) & (x < kInfinity), result, special);
}

/// An angle in turns, from -1/2 to 1/2.
Val turns(Val radians) {
  constexpr double kHigh = float(1 / kTurn), kLow = 1 / kTurn - kHigh;
  Val rest = fma(radians, kLow, fma(radians, kHigh, -round_to_even(radians * kHigh)));
  return rest - round_to_even(rest);
}

Val sin(Val radians) {
  Val angle = turns(radians);
  angle = select(abs(angle) > 0.25, copysign(0.5, angle) - angle, angle);
  return select(equal(radians, 0), radians, angle * polynomial(angle * angle, taylor(kTurn, 1, 2, 6)));
}

Val cos(Val radians) {
  Val angle = abs(turns(radians)), is_far = angle > 0.25;
  angle = select(is_far, 0.5 - angle, angle);
  Val result = polynomial(angle * angle, taylor(kTurn, 0, 2, 7));
  return select(is_far, -result, result);
}

Val tanh(Val x) {
  Val far = copysign(1 - 2 / (exp2(abs(x) * (2 / ln2)) + 1), x);
  Val near = x * polynomial(x * x, {1, -1.0 / 3, 2.0 / 15});
  return select(abs(x) < 0.125, select(abs(x) < 0x1p-126, x, near), far);  // In the flushing mode too.
}

void approximate(LoweringSite& site, Val (*function)(Val)) {
  map_floats(site, [&](auto x) { return function(x[0]); });
}

}  // namespace

void approximate_sin(LoweringSite& site) { approximate(site, sin); }
void approximate_cos(LoweringSite& site) { approximate(site, cos); }
void approximate_log2(LoweringSite& site) { approximate(site, log2); }
void approximate_exp2(LoweringSite& site) { approximate(site, exp2); }
void approximate_tanh(LoweringSite& site) { approximate(site, tanh); }

}  // namespace heddle::compiler::lower
