// The math API for device code.
//
// devicelib.bc defines each function under its C name. The standard library's overloads (`std::sin(float)`) are
// constexpr, so device code may call them, and under -fmath-errno the builtins in them become calls to those names.
#pragma once

#include "attributes.h"
#include "float_intrinsics.h"

extern "C" {
#define __HEDDLE_REAL double
#define __HEDDLE_C_MATH(Result, name, ...) __attribute__((device, nothrow)) Result name(__VA_ARGS__);
#define __HEDDLE_CUDA_MATH __HEDDLE_C_MATH
#include "math_functions.def"

#define __HEDDLE_REAL float
#define __HEDDLE_C_MATH(Result, name, ...) __attribute__((device, nothrow)) Result name##f(__VA_ARGS__);
#define __HEDDLE_CUDA_MATH __HEDDLE_C_MATH
#include "math_functions.def"
}

// This comes second so that the templates in <cmath>, which promote mixed arguments, see the declarations above.
#include <math.h>

#if defined(__USE_FAST_MATH__) && defined(__CUDA_ARCH__)
// A definition here keeps the library's from being linked.
extern "C" {
__HEDDLE_DEVICE float sinf(float x) { return __sinf(x); }
__HEDDLE_DEVICE float cosf(float x) { return __cosf(x); }
__HEDDLE_DEVICE float tanf(float x) { return __tanf(x); }
__HEDDLE_DEVICE void sincosf(float x, float* sine, float* cosine) { __sincosf(x, sine, cosine); }
__HEDDLE_DEVICE float logf(float x) { return __logf(x); }
__HEDDLE_DEVICE float log2f(float x) { return __log2f(x); }
__HEDDLE_DEVICE float log10f(float x) { return __log10f(x); }
__HEDDLE_DEVICE float expf(float x) { return __expf(x); }
__HEDDLE_DEVICE float exp10f(float x) { return __exp10f(x); }
__HEDDLE_DEVICE float powf(float x, float y) { return __powf(x, y); }
#if __CUDA_ARCH__ >= 750
__HEDDLE_DEVICE float tanhf(float x) { return __tanhf(x); }
#endif
}
#endif

__HEDDLE_DEVICE float fdividef(float x, float y) { return x / y; }
__HEDDLE_DEVICE double fdivide(double x, double y) { return x / y; }

#define __HEDDLE_CLASSIFY(name, test)                                     \
  __HEDDLE_DEVICE int name(double x) { return __builtin_##test(x) != 0; } \
  __HEDDLE_DEVICE int name##f(float x) { return __builtin_##test(x) != 0; }
__HEDDLE_CLASSIFY(__finite, isfinite)
__HEDDLE_CLASSIFY(__isinf, isinf)
__HEDDLE_CLASSIFY(__isnan, isnan)
__HEDDLE_CLASSIFY(__signbit, signbit)
#undef __HEDDLE_CLASSIFY

namespace std {
// The standard library's versions of these are not constexpr.
__HEDDLE_DEVICE float frexp(float x, int* exponent) { return ::frexpf(x, exponent); }
__HEDDLE_DEVICE float modf(float x, float* whole) { return ::modff(x, whole); }
__HEDDLE_DEVICE float remquo(float x, float y, int* quotient) { return ::remquof(x, y, quotient); }

#define __HEDDLE_C_MATH(Result, name, ...) \
  using ::name;                            \
  using ::name##f;
#define __HEDDLE_CUDA_MATH(...)
#include "math_functions.def"
}  // namespace std

using std::frexp;
using std::modf;
using std::remquo;
