#include "trigonometry.h"

namespace heddle::devicelib {

template <class Real>
HEDDLE_INLINE Real sin(Real x) {
  return sine_and_cosine(x).sine;
}

template <class Real>
HEDDLE_INLINE Real cos(Real x) {
  return sine_and_cosine(x).cosine;
}

template <class Real>
HEDDLE_INLINE void sincos(Real x, Real* sine, Real* cosine) {
  SineAndCosine<Real> result = sine_and_cosine(x);
  *sine = result.sine;
  *cosine = result.cosine;
}

// A quarter turn takes t to -1 / t.
template <class Real>
HEDDLE_INLINE Real tan(Real x) {
  constexpr bool precise = sizeof(Real) == sizeof(double);
  auto [rest, quarter_turns] = reduce_angle<precise>(x);
  Real square = rest.high * rest.high;
  Real tail = polynomial(square, Constants<Real>::tan) * square;
  Pair<Real> t = {fma(tail, rest.high, rest.high), 0};
  if constexpr (precise) t = exact_ordered_sum(rest.high, fma(tail, rest.high, fma(rest.low, square, rest.low)));
  Real turned = -1 / t.high;
  if constexpr (precise) turned = fma(fma(turned, t.low, fma(turned, t.high, 1)), turned, turned);
  return select(x == 0, x, select(quarter_turns & 1, turned, t.high));
}

template <class Real>
HEDDLE_INLINE Real cospi(Real x) {
  Real sine, cosine;
  sincospi(x, &sine, &cosine);
  return cosine;
}

// turns pi + angle
template <class Real>
HEDDLE_INLINE Real add_half_turns(Real angle, Like<Real> turns) {
  return fma(turns, Constants<Real>::pi.high, fma(turns, Constants<Real>::pi.low, angle));
}

// Near 1, where the series is slow, acos x = 2 asin sqrt((1 - x) / 2).
template <class Real>
struct Arcsine {
  bool near_one;
  Real angle;  // acos |x| if near one, else asin |x|.
};

template <class Real>
HEDDLE_INLINE Arcsine<Real> arcsine(Real x) {
  Real size = fabs(x);
  bool near_one = size > Real(0.6);
  Real square = select(near_one, fma(size, -0.5, 0.5), size * size);
  Real root = select(near_one, 2 * sqrt(square), size);
  return {near_one, fma(polynomial(square, Constants<Real>::asin) * square, root, root)};
}

template <class Real>
HEDDLE_INLINE Real asin(Real x) {
  auto [near_one, angle] = arcsine(x);
  return copysign(select(near_one, fma(Constants<Real>::pi.high, 0.5, -angle) + Constants<Real>::pi.low / 2, angle), x);
}

template <class Real>
HEDDLE_INLINE Real acos(Real x) {
  auto [near_one, angle] = arcsine(x);
  Real signed_angle = copysign(angle, x);
  return add_half_turns(select(near_one, signed_angle, -signed_angle),
                        select(near_one, select(x < 0, 1, Real(0)), Real(0.5)));
}

template <class Real>
HEDDLE_INLINE Real atan(Real x) {
  Real size = fabs(x);
  Real angle = odd_polynomial(select(size > 1, 1 / size, size), Constants<Real>::atan);
  return copysign(select(size > 1, add_half_turns(-angle, 0.5), angle), x);
}

template <class Real>
HEDDLE_INLINE Real atan2(Real y, Real x) {
  Real rise = fabs(y), run = fabs(x);
  bool steep = rise > run, leftwards = is_negative(x);
  Real slope = select(steep, run, rise) / select(steep, rise, run);
  slope = select(rise == run, select(run == 0, 0, Real(1)), slope);  // Two zeros or two infinities.
  Real angle = odd_polynomial(slope, Constants<Real>::atan);
  Real turns = select(steep, 0.5, select(leftwards, 1, Real(0)));
  return copysign(add_half_turns(select(steep != leftwards, -angle, angle), turns), y);
}

HEDDLE_EXPORT_UNARY(sin)
HEDDLE_EXPORT_UNARY(cos)
HEDDLE_EXPORT_UNARY(tan)
HEDDLE_EXPORT_UNARY(sinpi)
HEDDLE_EXPORT_UNARY(cospi)
HEDDLE_EXPORT(void, sincos, (Real x, Real* sine, Real* cosine), (x, sine, cosine))
HEDDLE_EXPORT(void, sincospi, (Real x, Real* sine, Real* cosine), (x, sine, cosine))
HEDDLE_EXPORT_UNARY(asin)
HEDDLE_EXPORT_UNARY(acos)
HEDDLE_EXPORT_UNARY(atan)
HEDDLE_EXPORT_BINARY(atan2)

}  // namespace heddle::devicelib
