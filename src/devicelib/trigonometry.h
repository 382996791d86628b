// An angle is n quarter turns and a rest of at most about an eighth of a turn, on which polynomials work.
#pragma once

#include "coefficients.h"

namespace heddle::devicelib {

template <class Real>
struct Angle {
  Pair<Real> rest;
  Int<Real> quarter_turns;
};

template <class Real>
struct SineAndCosine {
  Real sine, cosine;
};

// Payne and Hanek's reduction: x 2/pi modulo 4 needs only the chunks of 2/pi whose product with x is neither a
// multiple of 4 nor negligible. Each product is exact as a pair, and its whole part is taken out at once.
HEDDLE_INLINE Angle<double> reduce_huge_angle(double x) {
  constexpr int chunk_bits = 48, chunks_needed = 5;
  int last_place = static_cast<int>(to_bits(fabs(x)) >> fraction_bits<double>) - bias<double> - fraction_bits<double>;
  int first = __builtin_elementwise_max(last_place - 2, 0) / chunk_bits;
  double scaled = x * power_of_two<double>(-chunk_bits * first), turns = 0;
  Pair<double> sum = {0, 0};
#pragma nounroll
  for (int chunk = 0; chunk < chunks_needed; ++chunk) {
    scaled *= power_of_two<double>(-chunk_bits);
    Pair<double> product = exact_product(scaled, two_over_pi_chunks[first + chunk]);
    sum = sum + exact_sum(fma(rint(product.high / 4), -4, product.high), fma(rint(product.low / 4), -4, product.low));
    double whole = rint(sum.high);
    turns += whole;
    sum = exact_ordered_sum(sum.high - whole, sum.low);
  }
  Pair<double> rest = sum * Constants<double>::pi * 0.5;
  return {exact_ordered_sum(rest.high, rest.low), round_product(turns, 1).integer};
}

// Subtracts multiples of pi/2, given in three parts. The rest's low part is computed only if `precise`.
template <bool precise, class Real>
HEDDLE_INLINE Angle<Real> reduce_angle(Real x) {
  using C = Constants<Real>;
  Rounded<Real> n = round_product(x, 0.63661977236758134);
  Real coarse = fma(n.real, -C::half_pi[0], x);
  Angle<Real> angle = {{fma(n.real, -C::half_pi[2], fma(n.real, -C::half_pi[1], coarse)), 0}, n.integer};
  if constexpr (precise) {
    Pair<Real> product = exact_product(n.real, -C::half_pi[1]);
    product.low = fma(n.real, -C::half_pi[2], product.low);
    angle.rest = Pair<Real>{coarse, -0.0} + product;
  }
  if (__builtin_expect(fabs(x) > by_type<Real>(0x1p19, 0x1p40), false)) {
    auto [rest, quarter_turns] = reduce_huge_angle(x);
    Real high = static_cast<Real>(rest.high);
    angle = {{high, static_cast<Real>(rest.high - high + rest.low)}, static_cast<Int<Real>>(quarter_turns)};
  }
  return angle;
}

template <class Real>
HEDDLE_INLINE Real negate_if_bit_1(Real x, Int<Real> word) {
  return from_bits<Real>(to_bits(x) ^ static_cast<Bits<Real>>(word & 2) << (8 * sizeof(Real) - 2));
}

template <class Real>
HEDDLE_INLINE SineAndCosine<Real> rotate(SineAndCosine<Real> point, Int<Real> quarter_turns) {
  bool swapped = quarter_turns & 1;
  return {negate_if_bit_1(select(swapped, point.cosine, point.sine), quarter_turns),
          negate_if_bit_1(select(swapped, point.sine, point.cosine), quarter_turns + 1)};
}

template <class Real>
HEDDLE_INLINE SineAndCosine<Real> sine_and_cosine(Real x) {
  using C = Constants<Real>;
  Angle<Real> angle = reduce_angle<false>(x);
  Real r = angle.rest.high, square = r * r;
  Real cosine = fma(fma(polynomial(square, C::cos), square, -0.5), square, 1);
  SineAndCosine<Real> result = rotate<Real>({odd_polynomial(r, C::sin), cosine}, angle.quarter_turns);
  return {select(x == 0, x, result.sine), result.cosine};
}

template <class Real>
HEDDLE_INLINE void sincospi(Real x, Real* sine, Real* cosine) {
  using C = Constants<Real>;
  Real half_turns = fma(rint(x * Real(0.5)), -2, x);
  Rounded<Real> n = round_product(half_turns, 2);
  Real rest = fma(n.real, -0.5, half_turns);
  Pair<Real> r = C::pi * rest, square = r * r;
  Real near_sine = fma(rest, C::pi.high, fma(polynomial(square.high, C::sin) * square.high, r.high, rest * C::pi.low));
  Real near_cosine = 1 + fma(square.high, -0.5,
                             fma(polynomial(square.high, C::cos) * square.high, square.high, square.low * Real(-0.5)));
  SineAndCosine<Real> result = rotate<Real>({near_sine, near_cosine}, n.integer);
  *sine = select(result.sine == 0, x * 0, result.sine);
  *cosine = result.cosine + 0;  // Never -0.
}

template <class Real>
HEDDLE_INLINE Real sinpi(Real x) {
  Real sine, cosine;
  sincospi(x, &sine, &cosine);
  return sine;
}

}  // namespace heddle::devicelib
