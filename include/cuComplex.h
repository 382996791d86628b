// Complex numbers as pairs of floats or doubles, for C, C++ and device code.
#pragma once

#include <math.h>

#include "host_defines.h"
#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// `f` is the suffix of the functions for this precision. Division and modulus scale first, so that no square overflows.
#define __HEDDLE_COMPLEX(Complex, Real, f)                                                                 \
  __HEDDLE_INLINE Complex make_##Complex(Real real, Real imaginary) {                                      \
    Complex z = {real, imaginary};                                                                         \
    return z;                                                                                              \
  }                                                                                                        \
  __HEDDLE_INLINE Real cuCreal##f(Complex z) { return z.x; }                                               \
  __HEDDLE_INLINE Real cuCimag##f(Complex z) { return z.y; }                                               \
  __HEDDLE_INLINE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                       \
  __HEDDLE_INLINE Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
  __HEDDLE_INLINE Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
  __HEDDLE_INLINE Complex cuCmul##f(Complex a, Complex b) {                                                \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                   \
  }                                                                                                        \
  __HEDDLE_INLINE Complex cuCfma##f(Complex a, Complex b, Complex c) {                                     \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                       \
  }                                                                                                        \
  __HEDDLE_INLINE Complex cuCdiv##f(Complex a, Complex b) {                                                \
    Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                        \
    Complex unit = make_##Complex(b.x * scale, -b.y * scale);                                              \
    Complex product = cuCmul##f(make_##Complex(a.x * scale, a.y * scale), unit);                           \
    Real reciprocal = 1 / (unit.x * unit.x + unit.y * unit.y);                                             \
    return make_##Complex(product.x * reciprocal, product.y * reciprocal);                                 \
  }                                                                                                        \
  __HEDDLE_INLINE Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }
__HEDDLE_COMPLEX(cuFloatComplex, float, f)
__HEDDLE_COMPLEX(cuDoubleComplex, double, )
#undef __HEDDLE_COMPLEX

__HEDDLE_INLINE cuComplex make_cuComplex(float real, float imaginary) { return make_cuFloatComplex(real, imaginary); }
__HEDDLE_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_cuDoubleComplex(z.x, z.y); }
__HEDDLE_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
