// Sobol's quasirandom sequences, of which a state follows one dimension. Part of curand_kernel.h.
#pragma once

namespace __heddle {
// The sum of the direction vectors that the index's Gray code names.
template <class Word>
__HEDDLE_HOST_DEVICE Word sobol_point(const Word* vectors, Word index) {
  Word point = 0;
  for (Word code = index ^ index >> 1; code != 0; code >>= 1, ++vectors) point ^= *vectors & (0 - (code & 1));
  return point;
}
}  // namespace __heddle

// `i` counts the points, `x` is the next, and `c` scrambles them.
#define __HEDDLE_SOBOL(State, Word)                                                                      \
  typedef struct State {                                                                                 \
    Word i, x, c, direction_vectors[8 * sizeof(Word)];                                                   \
  } State##_t;                                                                                           \
  __HEDDLE_HOST_DEVICE void skipahead(Word count, State* state) {                                        \
    state->x = state->c ^ __heddle::sobol_point(state->direction_vectors, state->i += count);            \
  }                                                                                                      \
  __HEDDLE_HOST_DEVICE void curand_init(const Word* vectors, Word scramble, Word offset, State* state) { \
    for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->direction_vectors[bit] = vectors[bit];  \
    state->i = 0, state->c = scramble;                                                                   \
    skipahead(offset, state);                                                                            \
  }                                                                                                      \
  __HEDDLE_HOST_DEVICE Word curand(State* state) {                                                       \
    Word point = state->x;                                                                               \
    state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | 1ULL << (8 * sizeof(Word) - 1))];  \
    return point;                                                                                        \
  }                                                                                                      \
  __HEDDLE_WORD_BY_WORD(State, Word)                                                                     \
  unsigned curand_poisson(State* state, double mean) = delete;
__HEDDLE_SOBOL(curandStateSobol32, unsigned)
__HEDDLE_SOBOL(curandStateSobol64, unsigned long long)
__HEDDLE_SOBOL(curandStateScrambledSobol32, unsigned)
__HEDDLE_SOBOL(curandStateScrambledSobol64, unsigned long long)
#undef __HEDDLE_SOBOL

__HEDDLE_HOST_DEVICE void curand_init(const unsigned* vectors, unsigned offset, curandStateSobol32_t* state) {
  curand_init(vectors, 0, offset, state);
}
__HEDDLE_HOST_DEVICE void curand_init(const unsigned long long* vectors, unsigned long long offset,
                                      curandStateSobol64_t* state) {
  curand_init(vectors, 0, offset, state);
}
