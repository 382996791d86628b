// Distributions for the generators that give each result one word. Part of curand_kernel.h.
#pragma once

namespace __heddle {
__HEDDLE_HOST_DEVICE double point_uniform(unsigned x) { return (x + 1.0) * word_unit; }
__HEDDLE_HOST_DEVICE double point_uniform(unsigned long long x) {
  return static_cast<double>(x >> 11) * wide_unit + wide_unit / 2;
}

// By inverting the distribution, since a pair of points must not be mixed. The upper half mirrors the lower.
template <class Word>
__HEDDLE_HOST_DEVICE double point_normal(Word x) {
  bool is_upper = x >> (8 * sizeof x - 1);
  if (is_upper) x = ~x;
  double lower = normcdfinv(point_uniform(x) - (sizeof x == sizeof(unsigned) ? word_unit / 2 : 0));
  return is_upper ? -lower : lower;
}
}  // namespace __heddle

#define __HEDDLE_WORD_BY_WORD(State, Word)                                                                           \
  __HEDDLE_HOST_DEVICE float curand_uniform(State* state) {                                                          \
    return __heddle::uniform(static_cast<unsigned>(curand(state) >> (8 * sizeof(Word) - 32)));                       \
  }                                                                                                                  \
  __HEDDLE_HOST_DEVICE double curand_uniform_double(State* state) { return __heddle::point_uniform(curand(state)); } \
  __HEDDLE_HOST_DEVICE float curand_normal(State* state) {                                                           \
    return static_cast<float>(                                                                                       \
        __heddle::point_normal(static_cast<unsigned>(curand(state) >> (8 * sizeof(Word) - 32))));                    \
  }                                                                                                                  \
  __HEDDLE_HOST_DEVICE double curand_normal_double(State* state) { return __heddle::point_normal(curand(state)); }
