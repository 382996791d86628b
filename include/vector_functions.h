// make_int2, make_float4 and their kin.
#pragma once

#include "vector_types.h"

// clang-format off
#define __HEDDLE_MAKE4(name, T) \
  __HEDDLE_INLINE name make_##name(T x, T y, T z, T w) { name v = {x, y, z, w}; return v; }
#define __HEDDLE_VECTOR_FAMILY(family, T, alignment2, alignment4)                                  \
  __HEDDLE_INLINE family##1 make_##family##1(T x) { family##1 v = {x}; return v; }                 \
  __HEDDLE_INLINE family##2 make_##family##2(T x, T y) { family##2 v = {x, y}; return v; }         \
  __HEDDLE_INLINE family##3 make_##family##3(T x, T y, T z) { family##3 v = {x, y, z}; return v; } \
  __HEDDLE_MAKE4(family##4, T)
#define __HEDDLE_WIDE_FAMILY(family, T)     \
  __HEDDLE_VECTOR_FAMILY(family, T, 16, 16) \
  __HEDDLE_MAKE4(family##4_16a, T)          \
  __HEDDLE_MAKE4(family##4_32a, T)
// clang-format on
#include "heddle/vectors.def"
#undef __HEDDLE_MAKE4
