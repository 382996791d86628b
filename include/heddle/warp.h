// Shuffles, votes, matches and reductions among the lanes of a warp.
#pragma once

#include "attributes.h"

// Lanes that only receive often pass a variable that they never set. Unless the operand may be undefined, LLVM
// concludes that every lane took the branch that sets it.
#define __HEDDLE_MAYBE_UNSET __attribute__((maybe_undef))
#define __HEDDLE_WITHOUT_MASK(name) __attribute__((deprecated("use " #name "_sync, which names the lanes")))

__HEDDLE_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__HEDDLE_DEVICE void __syncwarp(unsigned mask = 0xffffffff) { __nvvm_bar_warp_sync(mask); }

__HEDDLE_DEVICE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
__HEDDLE_DEVICE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
__HEDDLE_DEVICE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }
__HEDDLE_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}

__HEDDLE_WITHOUT_MASK(__all) __HEDDLE_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }
__HEDDLE_WITHOUT_MASK(__any) __HEDDLE_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__HEDDLE_WITHOUT_MASK(__ballot) __HEDDLE_DEVICE unsigned __ballot(int predicate) {
  return __ballot_sync(__activemask(), predicate);
}

// One kind of shuffle for one type. Programs from before CUDA 9 often define the form without a mask for 64-bit
// types themselves.
#define __HEDDLE_SHUFFLE(name, Lane, Type, Bits)                                                                \
  __HEDDLE_DEVICE Type name##_sync(unsigned mask, __HEDDLE_MAYBE_UNSET Type value, Lane lane, int width = 32) { \
    return __builtin_bit_cast(Type, __heddle::name##_bits(mask, __builtin_bit_cast(Bits, value), lane, width)); \
  }                                                                                                             \
  __HEDDLE_REPLACEABLE                                                                                          \
  __HEDDLE_WITHOUT_MASK(name)                                                                                   \
  __HEDDLE_DEVICE Type name(__HEDDLE_MAYBE_UNSET Type value, Lane lane, int width = 32) {                       \
    return name##_sync(__activemask(), value, lane, width);                                                     \
  }

// PTX takes the width as the lane bits that a segment shares, above the last lane that a segment may read.
#define __HEDDLE_SHUFFLES(name, Lane, mode, limit)                                                       \
  namespace __heddle {                                                                                   \
  __HEDDLE_DEVICE unsigned name##_bits(unsigned mask, unsigned bits, int lane, int width) {              \
    return __nvvm_shfl_sync_##mode##_i32(mask, bits, lane, (32U - width) << 8 | (limit));                \
  }                                                                                                      \
  __HEDDLE_DEVICE unsigned long name##_bits(unsigned mask, unsigned long bits, int lane, int width) {    \
    unsigned long low = name##_bits(mask, unsigned(bits), lane, width);                                  \
    return low | static_cast<unsigned long>(name##_bits(mask, unsigned(bits >> 32), lane, width)) << 32; \
  }                                                                                                      \
  }                                                                                                      \
  __HEDDLE_SHUFFLE(name, Lane, int, unsigned)                                                            \
  __HEDDLE_SHUFFLE(name, Lane, unsigned, unsigned)                                                       \
  __HEDDLE_SHUFFLE(name, Lane, float, unsigned)                                                          \
  __HEDDLE_SHUFFLE(name, Lane, long, unsigned long)                                                      \
  __HEDDLE_SHUFFLE(name, Lane, unsigned long, unsigned long)                                             \
  __HEDDLE_SHUFFLE(name, Lane, long long, unsigned long)                                                 \
  __HEDDLE_SHUFFLE(name, Lane, unsigned long long, unsigned long)                                        \
  __HEDDLE_SHUFFLE(name, Lane, double, unsigned long)

__HEDDLE_SHUFFLES(__shfl, int, idx, 31)
__HEDDLE_SHUFFLES(__shfl_up, unsigned, up, 0)
__HEDDLE_SHUFFLES(__shfl_down, unsigned, down, 31)
__HEDDLE_SHUFFLES(__shfl_xor, int, bfly, 31)
#undef __HEDDLE_SHUFFLE
#undef __HEDDLE_SHUFFLES

#if __HEDDLE_ARCH_AT_LEAST(700)
#define __HEDDLE_MATCH(Type, Bits, suffix)                                                      \
  __HEDDLE_DEVICE unsigned __match_any_sync(unsigned mask, Type value) {                        \
    return __nvvm_match_any_sync_##suffix(mask, __builtin_bit_cast(Bits, value));               \
  }                                                                                             \
  __HEDDLE_DEVICE unsigned __match_all_sync(unsigned mask, Type value, int* all_equal) {        \
    return __nvvm_match_all_sync_##suffix##p(mask, __builtin_bit_cast(Bits, value), all_equal); \
  }
__HEDDLE_MATCH(int, int, i32)
__HEDDLE_MATCH(unsigned, int, i32)
__HEDDLE_MATCH(float, int, i32)
__HEDDLE_MATCH(long, long, i64)
__HEDDLE_MATCH(unsigned long, long, i64)
__HEDDLE_MATCH(long long, long, i64)
__HEDDLE_MATCH(unsigned long long, long, i64)
__HEDDLE_MATCH(double, long, i64)
#undef __HEDDLE_MATCH
#endif

#if __HEDDLE_ARCH_AT_LEAST(800)
#define __HEDDLE_REDUCE(name, Type, operation)                             \
  __HEDDLE_DEVICE Type __reduce_##name##_sync(unsigned mask, Type value) { \
    return __nvvm_redux_sync_##operation(value, mask);                     \
  }
__HEDDLE_REDUCE(add, int, add)
__HEDDLE_REDUCE(min, int, min)
__HEDDLE_REDUCE(max, int, max)
__HEDDLE_REDUCE(add, unsigned, add)
__HEDDLE_REDUCE(min, unsigned, umin)
__HEDDLE_REDUCE(max, unsigned, umax)
__HEDDLE_REDUCE(and, unsigned, and)
__HEDDLE_REDUCE(or, unsigned, or)
__HEDDLE_REDUCE(xor, unsigned, xor)
#undef __HEDDLE_REDUCE
#endif
