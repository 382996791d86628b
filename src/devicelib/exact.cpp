// Functions whose result is exact, or rounded once: rounding, signs, and taking numbers apart.
#include "real.h"

namespace heddle::devicelib {

constexpr int int_max = __INT_MAX__, int_min = -int_max - 1;

// Unlike `/`, stays correctly rounded under -prec-div=false.
HEDDLE_INLINE float rounded_quotient(float x, float y) { return __nvvm_div_rn_f(x, y); }
HEDDLE_INLINE double rounded_quotient(double x, double y) { return x / y; }

template <class Real>
HEDDLE_INLINE Real fmin(Real x, Real y) {
  return __builtin_elementwise_minnum(x, y);
}

template <class Real>
HEDDLE_INLINE Real fmax(Real x, Real y) {
  return __builtin_elementwise_maxnum(x, y);
}

template <class Real>
HEDDLE_INLINE Real fdim(Real x, Real y) {
  return select(x <= y, 0, x - y);
}

// Saturates, as a GPU's conversions do.
template <class Real>
HEDDLE_INLINE long llrint(Real x) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return __nvvm_f2ll_rn(x);
  } else {
    return __nvvm_d2ll_rn(x);
  }
}

template <class Real>
HEDDLE_INLINE long lrint(Real x) {
  return llrint(x);
}

template <class Real>
HEDDLE_INLINE long llround(Real x) {
  return llrint(round(x));
}

template <class Real>
HEDDLE_INLINE long lround(Real x) {
  return llround(x);
}

template <class Real>
HEDDLE_INLINE Real modf(Real x, Real* whole) {
  *whole = trunc(x);
  return copysign(select(fabs(x) == infinity<Real>, 0, x - *whole), x);
}

template <class Real>
HEDDLE_INLINE Real frexp(Real x, int* exponent) {
  bool subnormal = fabs(x) < smallest_normal<Real>, ordinary = is_finite_and_positive(fabs(x));
  Bits<Real> bits = to_bits(select(subnormal, x * Real(0x1p60), x));
  Bits<Real> field = to_bits(infinity<Real>);
  int octaves = static_cast<int>((bits & field) >> fraction_bits<Real>) - (bias<Real> - 1);
  *exponent = select(ordinary, octaves - select(subnormal, 60, 0), 0);
  return select(ordinary, from_bits<Real>((bits & ~field) | to_bits(Real(0.5))), x);
}

template <class Real>
HEDDLE_INLINE Real scalbln(Real x, long shift) {
  constexpr long limit = 2 * bias<Real> - 4;
  int exponent = 0;
  Real fraction = frexp(x, &exponent);
  long total = exponent + at_least(at_most(shift, 2 * limit), -2 * limit);
  return scale(fraction, static_cast<Int<Real>>(at_least(at_most(total, limit), -limit)));
}

template <class Real>
HEDDLE_INLINE Real scalbn(Real x, int shift) {
  return scalbln(x, shift);
}

template <class Real>
HEDDLE_INLINE Real ldexp(Real x, int shift) {
  return scalbln(x, shift);
}

template <class Real>
HEDDLE_INLINE int ilogb(Real x) {
  int exponent = 0;
  frexp(x, &exponent);
  return select(is_finite_and_positive(fabs(x)), exponent - 1, select(fabs(x) == infinity<Real>, int_max, int_min));
}

template <class Real>
HEDDLE_INLINE Real logb(Real x) {
  return select(is_finite_and_positive(fabs(x)), static_cast<Real>(ilogb(x)), select(x == 0, -infinity<Real>, fabs(x)));
}

template <class Real>
HEDDLE_INLINE Real nextafter(Real x, Real y) {
  Real neighbour = from_bits<Real>(to_bits(x) + select((x < y) == (x > 0), 1, ~Bits<Real>(0)));
  neighbour = select(x == 0, copysign(from_bits<Real>(1), y), neighbour);
  return select(x == y, y, select(__builtin_isunordered(x, y), x + y, neighbour));
}

// Long division, twenty bits at a time. What is left after each step is exact.
template <class Real>
HEDDLE_INLINE Real fmod(Real x, Real y) {
  constexpr Real radix = 0x1p20;
  Real rest = fabs(x), divisor = fabs(y);
  if (!(rest < infinity<Real> && divisor > 0)) return not_a_number<Real>;
  if (rest < divisor) return x;
  Real step = divisor;
  while (step * radix < rest) step *= radix;
  for (;; step *= 1 / radix) {
    rest = fma(-trunc(rounded_quotient(rest, step)), step, rest);
    rest = select(rest < 0, rest + step, rest);
    if (step == divisor) return copysign(rest, x);
  }
}

template <class Real>
HEDDLE_INLINE Real remquo(Real x, Real y, int* quotient) {
  Real divisor = fabs(y), rest = fmod(fabs(x), 8 * divisor);
  int count = 0;
  for (int multiple = 4; multiple > 0; multiple /= 2) {
    if (rest >= multiple * divisor) rest -= multiple * divisor, count += multiple;
  }
  if (2 * rest > divisor || (2 * rest == divisor && count % 2 == 1)) rest -= divisor, count += 1;
  *quotient = is_negative(x) == is_negative(y) ? count % 8 : -(count % 8);
  return is_negative(x) ? -rest : rest;
}

template <class Real>
HEDDLE_INLINE Real remainder(Real x, Real y) {
  int quotient = 0;
  return remquo(x, y, &quotient);
}

template <class Real>
HEDDLE_INLINE Real nan() {
  return not_a_number<Real>;
}

HEDDLE_EXPORT_UNARY(fabs)
HEDDLE_EXPORT_UNARY(sqrt)
HEDDLE_EXPORT_UNARY(rint)
HEDDLE_EXPORT_UNARY(nearbyint)
HEDDLE_EXPORT_UNARY(round)
HEDDLE_EXPORT_UNARY(trunc)
HEDDLE_EXPORT_UNARY(floor)
HEDDLE_EXPORT_UNARY(ceil)
HEDDLE_EXPORT_UNARY(logb)
HEDDLE_EXPORT_BINARY(copysign)
HEDDLE_EXPORT_BINARY(fmin)
HEDDLE_EXPORT_BINARY(fmax)
HEDDLE_EXPORT_BINARY(fdim)
HEDDLE_EXPORT_BINARY(fmod)
HEDDLE_EXPORT_BINARY(remainder)
HEDDLE_EXPORT_BINARY(nextafter)
HEDDLE_EXPORT(Real, remquo, (Real x, Real y, int* quotient), (x, y, quotient))
HEDDLE_EXPORT(Real, fma, (Real a, Real b, Real c), (a, b, c))
HEDDLE_EXPORT(long, lrint, (Real x), (x))
HEDDLE_EXPORT(long, lround, (Real x), (x))
HEDDLE_EXPORT(long long, llrint, (Real x), (x))
HEDDLE_EXPORT(long long, llround, (Real x), (x))
HEDDLE_EXPORT(int, ilogb, (Real x), (x))
HEDDLE_EXPORT(Real, modf, (Real x, Real* whole), (x, whole))
HEDDLE_EXPORT(Real, frexp, (Real x, int* exponent), (x, exponent))
HEDDLE_EXPORT(Real, ldexp, (Real x, int shift), (x, shift))
HEDDLE_EXPORT(Real, scalbn, (Real x, int shift), (x, shift))
HEDDLE_EXPORT(Real, scalbln, (Real x, long shift), (x, shift))
HEDDLE_EXPORT(Real, nan, (const char* /*payload*/), ())

}  // namespace heddle::devicelib
