// log x = e ln 2 + log(1 + f), where x = 2^e (1 + f) and 1 + f lies between the square roots of 1/2 and 2.
#pragma once

#include "coefficients.h"

namespace heddle::devicelib {

template <class Real>
struct Octaves {
  Real exponent, f;
};

// The e of a normal number. Subtracting the bits of the lower limit makes the exponent field step there.
template <class Real>
HEDDLE_INLINE Int<Real> nearest_exponent(Real x) {
  return static_cast<Int<Real>>(to_bits(x) - to_bits(Real(0x1.6a09ep-1))) >> fraction_bits<Real>;
}

template <class Real>
HEDDLE_INLINE Octaves<Real> split_octaves(Real x) {
  bool subnormal = x < smallest_normal<Real>;
  x = select(subnormal, x * Real(0x1p60), x);
  Int<Real> exponent = nearest_exponent(x);
  Real fraction = from_bits<Real>(to_bits(x) - (static_cast<Bits<Real>>(exponent) << fraction_bits<Real>));
  return {static_cast<Real>(static_cast<int>(exponent)) - select(subnormal, 60, Real(0)), fraction - 1};
}

// log(1 + f) - f + addend
template <class Real>
HEDDLE_INLINE Real log_tail(Real f, Like<Real> addend) {
  return fma(fma(polynomial(f, Constants<Real>::log), f, -0.5) * f, f, addend);
}

// Gives the logarithm of zero, infinity, NaN and negative numbers.
template <class Real>
HEDDLE_INLINE Real with_special_logs(Real x, Real ordinary) {
  // The sum is infinite for an infinite x, and a NaN for the rest.
  Real unless_zero = select(to_bits(x) < to_bits(infinity<Real>), ordinary, fma(x, infinity<Real>, infinity<Real>));
  return select(x == 0, -infinity<Real>, unless_zero);
}

template <class Real>
HEDDLE_INLINE Real log(Real x) {
  using C = Constants<Real>;
  auto [exponent, f] = split_octaves(x);
  return with_special_logs(x, fma(exponent, C::ln_2.high, f + log_tail(f, exponent * C::ln_2.low)));
}

// Takes f from x itself, since 1 + x has lost bits.
template <class Real>
HEDDLE_INLINE Real log1p(Real x) {
  using C = Constants<Real>;
  Int<Real> octaves = nearest_exponent(1 + x);
  Real quarter = x * Real(0.25), factor = power_of_two<Real>(2 - octaves);  // 2^-e itself may be subnormal.
  Real offset = fma(factor, 0.25, -1);
  Real f = fma(quarter, factor, offset);
  Real f_low = fma(quarter, factor, offset - f);
  Real exponent = static_cast<Real>(static_cast<int>(octaves));
  Real result = fma(exponent, C::ln_2.high, f + log_tail(f, fma(exponent, C::ln_2.low, f_low)));
  return select(fabs(x) < Real(0x1p-60), x, with_special_logs(1 + x, result));
}

// The logarithm of a finite, positive number with ten more bits, as 2 atanh(s) for s = f / (2 + f).
template <class Real>
HEDDLE_INLINE Pair<Real> precise_log(Real x) {
  using C = Constants<Real>;
  auto [exponent, f] = split_octaves(x);
  Real divisor = 2 + f;
  Real reciprocal = fma(fma(f, 0.1169, -0.2551), f, 0.5002);  // Good to 8 bits.
  for (int bits = 8; bits < fraction_bits<Real>; bits *= 3) {
    Real error = fma(-divisor, reciprocal, 1);
    reciprocal = fma(fma(error, error, error), reciprocal, reciprocal);
  }
  Real s = f * reciprocal;
  Real s_low = fma(-s, f, fma(s, -2, f)) * reciprocal;

  Pair<Real> square = exact_product(s, s);
  Pair<Real> cubic_term = square * s * C::two_thirds;
  Real tail = fma(square.high * square.high * s, polynomial(square.high, C::atanh), cubic_term.low);
  tail = fma(2 * s_low, fma(square.high, square.high, square.high) + 1, tail);
  Pair<Real> series = exact_ordered_sum(2 * s, cubic_term.high);
  Pair<Real> sum = exact_ordered_sum(exponent * C::ln_2.high, series.high);
  return exact_ordered_sum(sum.high, sum.low + fma(exponent, C::ln_2.low, series.low + tail));
}

}  // namespace heddle::devicelib
