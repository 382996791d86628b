// The CPU's rounding mode is never changed: vector lanes and the optimiser both assume round-to-nearest. Each operation
// is computed to nearest, the sign of its error is found exactly, and the result moves by one unit if the mode asks.
//
// For floats, the work is done in doubles, where a product is exact and a quotient or a root is never mistaken for a
// float. For doubles, the error is an exact residual such as `a * b + c - result`. The operands are first scaled to
// about 1, so that no residual overflows or underflows.
#include "compiler/lower/rounding.h"

#include <limits>

namespace heddle::compiler::lower {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Val is_finite(Val a) { return abs(a) < kInfinity; }
Val is_finite_nonzero(Val a) { return is_finite(a) & unequal(a, 0); }

/// `error` has the sign of the exact value minus `nearest`, wherever `may_be_inexact` and `nearest` is finite.
Val correct(Val nearest, Val error, Val may_be_inexact, Rounding mode) {
  error = select(may_be_inexact, select(is_finite(nearest), error, -nearest), 0);
  return redirect(nearest.as_integer(), error > 0, error < 0, mode).as_float();
}

/// `high + low` is exact.
struct Sum {
  Val high, low;
};

Sum exact_sum(Val a, Val b) {
  Val in_order = abs(a) >= abs(b), larger = select(in_order, a, b), smaller = select(in_order, b, a), high = a + b;
  return {high, smaller - (high - larger)};
}

/// A double as `fraction * 2^exponent`, with the fraction's size in [1, 2) unless it is zero.
struct Scaled {
  Val fraction, exponent;

  explicit Scaled(Val a) {
    constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52, kOne = uint64_t{1023} << 52;
    Val is_tiny = abs(a) < 0x1p-1022, bits = select(is_tiny, a * 0x1p64, a).as_integer();
    fraction = select(equal(a, 0), a, ((bits & ~kExponentBits) | kOne).as_float());
    exponent = ((bits >> 52) & 0x7FF) - select(is_tiny, bits.constant(1023 + 64), 1023);
  }

  /// The value in units of `2^unit`. Beyond the clamp only its sign can matter beside numbers near 1.
  Val in_units(Val unit) const {
    return fraction * ((signed_clamp(exponent - unit, -200, 200) + 1023) << 52).as_float();
  }
};

/// Has the sign of `a * b + c - result`.
Val fma_error(Val a, Val b, Val c, Val result) {
  Scaled x(a), y(b);
  Val unit = x.exponent + y.exponent, high = x.fraction * y.fraction, low = fma(x.fraction, y.fraction, -high);
  Sum rest = exact_sum(Scaled(c).in_units(unit), -Scaled(result).in_units(unit));
  // Adds the two pairs into four parts that do not overlap, so the largest that is not zero decides.
  Sum first = exact_sum(low, rest.low), second = exact_sum(high, first.high);
  Sum third = exact_sum(second.low, rest.high), fourth = exact_sum(second.high, third.high);
  return first.low + third.low + fourth.low + fourth.high;
}

Val wide(Val a) { return a.resize_float(64); }

}  // namespace

Val redirect(Val nearest, Val exact_is_above, Val exact_is_below, Rounding mode) {
  Val negative = sign_bit(nearest);
  Val inward = select(negative, exact_is_above, exact_is_below).resize(nearest.bits());
  Val upward_step = select(negative, nearest.constant(-1), 1);
  switch (mode) {
    case Rounding::Nearest: return nearest;
    case Rounding::Zero: return nearest - inward;
    case Rounding::Up: return select(exact_is_above, nearest + upward_step, nearest);
    case Rounding::Down: return select(exact_is_below, nearest - upward_step, nearest);
    case Rounding::Odd: return (nearest - inward) | (exact_is_above | exact_is_below).resize(nearest.bits());
  }
  return nearest;
}

Val rounded_sum(Val a, Val b, Rounding mode) {
  if (mode == Rounding::Nearest) return a + b;
  if (mode == Rounding::Down) return -rounded_sum(-a, -b, Rounding::Up);  // Gives an exact zero its minus sign.
  Sum sum = exact_sum(a, b);
  return correct(sum.high, sum.low, is_finite(a) & is_finite(b), mode);
}

Val rounded_product(Val a, Val b, Rounding mode) {
  if (mode == Rounding::Nearest) return a * b;
  if (a.bits() == 32) return rounded_single(wide(a) * wide(b), mode);
  Scaled x(a), y(b);
  Val nearest = a * b, error = fma(x.fraction, y.fraction, -Scaled(nearest).in_units(x.exponent + y.exponent));
  return correct(nearest, error, is_finite_nonzero(a) & is_finite_nonzero(b), mode);
}

Val rounded_fma(Val a, Val b, Val c, Rounding mode) {
  if (mode == Rounding::Nearest) return fma(a, b, c);
  if (mode == Rounding::Down) return -rounded_fma(-a, b, -c, Rounding::Up);
  if (a.bits() == 32) return rounded_single(rounded_sum(wide(a) * wide(b), wide(c), Rounding::Odd), mode);
  Val nearest = fma(a, b, c);
  return correct(nearest, fma_error(a, b, c, nearest), is_finite_nonzero(a) & is_finite_nonzero(b) & is_finite(c),
                 mode);
}

Val rounded_quotient(Val a, Val b, Rounding mode) {
  if (mode == Rounding::Nearest) return a / b;
  if (a.bits() == 32) return rounded_single(wide(a) / wide(b), mode);
  Scaled x(a), y(b);
  Val nearest = a / b, residual = fma(-Scaled(nearest).in_units(x.exponent - y.exponent), y.fraction, x.fraction);
  return correct(nearest, residual * y.fraction, is_finite_nonzero(a) & is_finite_nonzero(b), mode);
}

Val rounded_root(Val a, Rounding mode) {
  if (mode == Rounding::Nearest) return sqrt(a);
  if (a.bits() == 32) return rounded_single(sqrt(wide(a)), mode);
  Val nearest = sqrt(a);
  Scaled root(nearest);
  Val error = fma(-root.fraction, root.fraction, Scaled(a).in_units(root.exponent * 2));
  return correct(nearest, error, is_finite(a) & (a > 0), mode);
}

Val rounded_single(Val a, Rounding mode) {
  Val nearest = a.resize_float(32);
  if (mode == Rounding::Nearest) return nearest;
  return redirect(nearest.as_integer(), a > wide(nearest), a < wide(nearest), mode).as_float();
}

Val rounded_from_integer(Val a, bool is_signed, unsigned width, Rounding mode) {
  unsigned precision = width == 32 ? 24 : 53;
  if (mode == Rounding::Nearest || a.bits() <= precision) return a.to_float(width, is_signed);
  // Clearing the bits that do not fit makes the conversion exact, and rounds toward zero.
  Val negative = is_signed ? sign_bit(a) : a.constant(0).resize(1), size = select(negative, -a, a);
  Val lost = size & ((a.constant(-1) >> precision) >> min(leading_zeros(size), a.bits() - 1));
  Val truncated = (size - lost).to_float(width, false), inexact = unequal(lost, 0);
  Val bits = select(negative, -truncated, truncated).as_integer();
  return redirect(bits, inexact & ~negative, inexact & negative, mode).as_float();
}

}  // namespace heddle::compiler::lower
