// The global min and max, for host and device. Mixed operands convert as they would in arithmetic; a NaN loses.
#pragma once

#include "attributes.h"

#define __HEDDLE_INTEGER_MIN_MAX(prefix, Result, Left, Right)                         \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result prefix##min(Left a, Right b) {     \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result prefix##max(Left a, Right b) {     \
    return __builtin_elementwise_max(static_cast<Result>(a), static_cast<Result>(b)); \
  }

#define __HEDDLE_MIN_MAX_OF_WIDTH(Signed)                                       \
  __HEDDLE_INTEGER_MIN_MAX(, Signed, Signed, Signed)                            \
  __HEDDLE_INTEGER_MIN_MAX(, unsigned Signed, unsigned Signed, unsigned Signed) \
  __HEDDLE_INTEGER_MIN_MAX(, unsigned Signed, Signed, unsigned Signed)          \
  __HEDDLE_INTEGER_MIN_MAX(, unsigned Signed, unsigned Signed, Signed)

#define __HEDDLE_REAL_MIN_MAX(Result, Left, Right, suffix)                                                       \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result min(Left a, Right b) { return __builtin_fmin##suffix(a, b); } \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result max(Left a, Right b) { return __builtin_fmax##suffix(a, b); }

__HEDDLE_MIN_MAX_OF_WIDTH(int)
__HEDDLE_MIN_MAX_OF_WIDTH(long)
__HEDDLE_MIN_MAX_OF_WIDTH(long long)
__HEDDLE_INTEGER_MIN_MAX(u, unsigned, unsigned, unsigned)
__HEDDLE_INTEGER_MIN_MAX(ll, long long, long long, long long)
__HEDDLE_INTEGER_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
__HEDDLE_REAL_MIN_MAX(float, float, float, f)
__HEDDLE_REAL_MIN_MAX(double, double, double, )
__HEDDLE_REAL_MIN_MAX(double, float, double, )
__HEDDLE_REAL_MIN_MAX(double, double, float, )

#undef __HEDDLE_INTEGER_MIN_MAX
#undef __HEDDLE_MIN_MAX_OF_WIDTH
#undef __HEDDLE_REAL_MIN_MAX
