// Host versions of the math functions that CUDA adds to C's, and float overloads of the functions outside std.
#pragma once

#include <type_traits>

#include "attributes.h"
#include "math_api.h"

#if defined(__GLIBC__)
#define __HEDDLE_GLIBC_AT_LEAST(minor) __GLIBC_PREREQ(2, minor)
#else
#define __HEDDLE_GLIBC_AT_LEAST(minor) 0
#endif

// These work in long double, whose extra bits absorb the errors of the plain formulas.
namespace __heddle {
namespace on_host {
constexpr long double pi = 3.14159265358979323846264338327950288L;
constexpr long double root_two = 1.41421356237309504880168872420969808L;
constexpr long double root_pi = 1.77245385090551602729816748334114518L;

inline long double rcbrt(long double x) { return 1 / cbrtl(x); }
inline long double normcdf(long double x) { return erfcl(-x / root_two) / 2; }
inline long double cospi(long double x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double sinpi(long double x) {
  long double turn = remainderl(x, 2), size = fminl(fabsl(turn), 1 - fabsl(turn));
  return copysignl(sinl(pi * size), size == 0 ? x : turn);
}

inline long double erfcx(long double x) {
  if (!(x > 30)) return expl(x * x) * erfcl(x);
  long double fraction = x;  // Laplace's continued fraction.
  for (int k = 12; k > 0; --k) fraction = x + k / (2 * fraction);
  return 1 / (root_pi * fraction);
}

// Newton's method on log erfc, which is concave, so the steps close in from above. For 0 < tail <= 1/2.
inline long double invert_tail(long double tail) {
  long double x = sqrtl(-logl(tail));
  for (int step = 0; step < 7; ++step) x += logl(erfcl(x) / tail) * erfcx(x) * root_pi / 2;
  return x;
}

inline long double erfinv(long double y) {
  if (fabsl(y) == 1) return y * __builtin_infl();
  if (!(fabsl(y) < 0.5L)) return copysignl(invert_tail(1 - fabsl(y)), y);
  long double x = y * root_pi / 2;
  for (int step = 0; step < 5; ++step) x -= (erfl(x) - y) * expl(x * x) * root_pi / 2;
  return x;
}

inline long double erfcinv(long double y) { return y > 0 && y < 0.5L ? invert_tail(y) : erfinv(1 - y); }
inline long double normcdfinv(long double p) { return 0 - root_two * erfcinv(2 * p); }
}  // namespace on_host
}  // namespace __heddle

#define __HEDDLE_ON_HOST(name)                                                                           \
  __HEDDLE_REPLACEABLE double name(double x) { return static_cast<double>(__heddle::on_host::name(x)); } \
  __HEDDLE_REPLACEABLE float name##f(float x) { return static_cast<float>(__heddle::on_host::name(x)); }
__HEDDLE_ON_HOST(erfcinv)
__HEDDLE_ON_HOST(erfcx)
__HEDDLE_ON_HOST(erfinv)
__HEDDLE_ON_HOST(normcdf)
__HEDDLE_ON_HOST(normcdfinv)
__HEDDLE_ON_HOST(rcbrt)
#if !__HEDDLE_GLIBC_AT_LEAST(41)
__HEDDLE_ON_HOST(cospi)
__HEDDLE_ON_HOST(sinpi)
#endif
#if !__HEDDLE_GLIBC_AT_LEAST(42)
__HEDDLE_REPLACEABLE double rsqrt(double x) { return 1 / sqrt(x); }
__HEDDLE_REPLACEABLE float rsqrtf(float x) { return static_cast<float>(rsqrt(static_cast<double>(x))); }
#endif
#undef __HEDDLE_ON_HOST
#undef __HEDDLE_GLIBC_AT_LEAST

inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

// Templates that take only a float, so that an integer argument still means the double version.
#define __HEDDLE_FOR_FLOAT(Result) \
  template <class Real>            \
  __HEDDLE_HOST_DEVICE typename std::enable_if<std::is_same<Real, float>::value, Result>::type
#define __HEDDLE_FLOAT_OVERLOAD(name) \
  __HEDDLE_FOR_FLOAT(float) name(Real x) { return name##f(x); }
__HEDDLE_FLOAT_OVERLOAD(cospi)
__HEDDLE_FLOAT_OVERLOAD(cyl_bessel_i0)
__HEDDLE_FLOAT_OVERLOAD(cyl_bessel_i1)
__HEDDLE_FLOAT_OVERLOAD(erfcinv)
__HEDDLE_FLOAT_OVERLOAD(erfcx)
__HEDDLE_FLOAT_OVERLOAD(erfinv)
__HEDDLE_FLOAT_OVERLOAD(exp10)
__HEDDLE_FLOAT_OVERLOAD(j0)
__HEDDLE_FLOAT_OVERLOAD(j1)
__HEDDLE_FLOAT_OVERLOAD(normcdf)
__HEDDLE_FLOAT_OVERLOAD(normcdfinv)
__HEDDLE_FLOAT_OVERLOAD(rcbrt)
__HEDDLE_FLOAT_OVERLOAD(rsqrt)
__HEDDLE_FLOAT_OVERLOAD(sinpi)
__HEDDLE_FLOAT_OVERLOAD(y0)
__HEDDLE_FLOAT_OVERLOAD(y1)
__HEDDLE_FOR_FLOAT(float) jn(int order, Real x) { return jnf(order, x); }
__HEDDLE_FOR_FLOAT(float) yn(int order, Real x) { return ynf(order, x); }
__HEDDLE_HOST_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
__HEDDLE_HOST_DEVICE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
#undef __HEDDLE_FLOAT_OVERLOAD
#undef __HEDDLE_FOR_FLOAT
