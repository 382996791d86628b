// SIMD within a word, and the minimum and maximum functions for dynamic programming.
#pragma once

#include "attributes.h"

#define __HEDDLE_PACKED_UNARY(name, ...)              \
  __HEDDLE_LIBRARY unsigned __v##name##2(unsigned a); \
  __HEDDLE_LIBRARY unsigned __v##name##4(unsigned a);
#define __HEDDLE_PACKED(name, ...)                                \
  __HEDDLE_LIBRARY unsigned __v##name##2(unsigned a, unsigned b); \
  __HEDDLE_LIBRARY unsigned __v##name##4(unsigned a, unsigned b);
#define __HEDDLE_PACKED_SUM __HEDDLE_PACKED
#include "packed_operations.def"

namespace __heddle {
typedef short SignedHalves __attribute__((ext_vector_type(2)));
typedef unsigned short UnsignedHalves __attribute__((ext_vector_type(2)));

__HEDDLE_HOST_DEVICE unsigned add_words(unsigned a, unsigned b) { return a + b; }
__HEDDLE_HOST_DEVICE unsigned add_halves(unsigned a, unsigned b) {
  return ((a >> 16) + (b >> 16)) << 16 | ((a + b) & 0xffff);
}
}  // namespace __heddle

// `Word` is the type of the operands, and `Parts` is how their bits are compared.
#define __HEDDLE_EXTREME(extreme, Word, Parts, a, b) \
  __builtin_bit_cast(Word, __builtin_elementwise_##extreme(__builtin_bit_cast(Parts, a), __builtin_bit_cast(Parts, b)))

#define __HEDDLE_OF_THREE(extreme, suffix, Word, Parts, add)                                        \
  __HEDDLE_HOST_DEVICE Word __vi##extreme##3_##suffix(Word a, Word b, Word c) {                     \
    return __HEDDLE_EXTREME(extreme, Word, Parts, __HEDDLE_EXTREME(extreme, Word, Parts, a, b), c); \
  }                                                                                                 \
  __HEDDLE_HOST_DEVICE Word __viadd##extreme##_##suffix(Word a, Word b, Word c) {                   \
    return __HEDDLE_EXTREME(extreme, Word, Parts, __heddle::add(a, b), c);                          \
  }

#define __HEDDLE_NOT_NEGATIVE(extreme, suffix, Word, Parts)                                     \
  __HEDDLE_HOST_DEVICE Word __vi##extreme##_##suffix##_relu(Word a, Word b) {                   \
    return __HEDDLE_EXTREME(max, Word, Parts, __HEDDLE_EXTREME(extreme, Word, Parts, a, b), 0); \
  }                                                                                             \
  __HEDDLE_HOST_DEVICE Word __vi##extreme##3_##suffix##_relu(Word a, Word b, Word c) {          \
    return __HEDDLE_EXTREME(max, Word, Parts, __vi##extreme##3_##suffix(a, b, c), 0);           \
  }                                                                                             \
  __HEDDLE_HOST_DEVICE Word __viadd##extreme##_##suffix##_relu(Word a, Word b, Word c) {        \
    return __HEDDLE_EXTREME(max, Word, Parts, __viadd##extreme##_##suffix(a, b, c), 0);         \
  }

// These also say whether `a` won.
#define __HEDDLE_WITH_WINNER(extreme, sign, Word, Halves)                                                      \
  __HEDDLE_HOST_DEVICE Word __vib##extreme##_##sign##32(Word a, Word b, bool* a_won) {                         \
    Word result = __builtin_elementwise_##extreme(a, b);                                                       \
    *a_won = result == a;                                                                                      \
    return result;                                                                                             \
  }                                                                                                            \
  __HEDDLE_HOST_DEVICE unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    unsigned result = __HEDDLE_EXTREME(extreme, unsigned, Halves, a, b);                                       \
    *high = (result ^ a) >> 16 == 0;                                                                           \
    *low = (result ^ a) << 16 == 0;                                                                            \
    return result;                                                                                             \
  }

#define __HEDDLE_DYNAMIC_PROGRAMMING(extreme)                                       \
  __HEDDLE_OF_THREE(extreme, s32, int, int, add_words)                              \
  __HEDDLE_OF_THREE(extreme, u32, unsigned, unsigned, add_words)                    \
  __HEDDLE_OF_THREE(extreme, s16x2, unsigned, __heddle::SignedHalves, add_halves)   \
  __HEDDLE_OF_THREE(extreme, u16x2, unsigned, __heddle::UnsignedHalves, add_halves) \
  __HEDDLE_NOT_NEGATIVE(extreme, s32, int, int)                                     \
  __HEDDLE_NOT_NEGATIVE(extreme, s16x2, unsigned, __heddle::SignedHalves)           \
  __HEDDLE_WITH_WINNER(extreme, s, int, __heddle::SignedHalves)                     \
  __HEDDLE_WITH_WINNER(extreme, u, unsigned, __heddle::UnsignedHalves)
__HEDDLE_DYNAMIC_PROGRAMMING(min)
__HEDDLE_DYNAMIC_PROGRAMMING(max)

#undef __HEDDLE_EXTREME
#undef __HEDDLE_OF_THREE
#undef __HEDDLE_NOT_NEGATIVE
#undef __HEDDLE_WITH_WINNER
#undef __HEDDLE_DYNAMIC_PROGRAMMING
