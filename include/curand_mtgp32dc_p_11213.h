// The parameter sets of MTGP32.
#pragma once

#include "curand_kernel.h"

#define __HEDDLE_EIGHT(each, a, b, c, d) \
  each(d), each(a ^ d), each(b ^ d), each(a ^ b ^ d), each(c ^ d), each(a ^ c ^ d), each(b ^ c ^ d), each(a ^ b ^ c ^ d)
#define __HEDDLE_SPAN(each, a, b, c, d) {__HEDDLE_EIGHT(each, a, b, c, 0), __HEDDLE_EIGHT(each, a, b, c, d)}
#define __HEDDLE_AS_FLOAT(word) ((word) >> 9 | 0x3f800000)
#define __HEDDLE_ROW(position, left, right, a, b, c, d, ...) \
  {11213, position, left, right, __HEDDLE_SPAN(, a, b, c, d), __HEDDLE_TEMPERING(__VA_ARGS__), 0xfff80000, {0}},
#define __HEDDLE_TEMPERING(a, b, c, d) __HEDDLE_SPAN(, a, b, c, d), __HEDDLE_SPAN(__HEDDLE_AS_FLOAT, a, b, c, d)
static mtgp32_params_fast_t mtgp32dc_params_fast_11213[] __attribute__((unused)) = {
#include "heddle/random/mtgp32_parameters.def"
};
#undef __HEDDLE_EIGHT
#undef __HEDDLE_SPAN
#undef __HEDDLE_AS_FLOAT
#undef __HEDDLE_ROW
#undef __HEDDLE_TEMPERING
