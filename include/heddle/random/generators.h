// cuRAND's pseudorandom generators: their states, how they are seeded, and how they step and skip.
#pragma once

#include "../../vector_functions.h"
#include "../attributes.h"
#include "jumps.h"

#if defined(__CUDA__)
#define __HEDDLE_RANDOM_LOOP __attribute__((host, device)) inline
#else
#define __HEDDLE_RANDOM_LOOP inline
#endif

// Normal deviates come in pairs, and each state keeps the second for the next call.
#define __HEDDLE_SPARE_NORMALS \
  int boxmuller_flag;          \
  int boxmuller_flag_double;   \
  float boxmuller_extra;       \
  double boxmuller_extra_double;

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __HEDDLE_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __HEDDLE_SPARE_NORMALS
} curandStateMRG32k3a_t;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  // Which word of `output` comes next.
  __HEDDLE_SPARE_NORMALS
} curandStatePhilox4_32_10_t;
#undef __HEDDLE_SPARE_NORMALS

// Marsaglia's XORWOW: a 160-bit xorshift plus a counter.

namespace __heddle {
constexpr unsigned xorwow_increment = 362437;

__HEDDLE_HOST_DEVICE void xorshift(unsigned (&v)[5]) {
  unsigned t = v[0] ^ v[0] >> 2;
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

// For each base-4 digit of the count, adds up those of the next 160 states that the jump's polynomial names.
__HEDDLE_RANDOM_LOOP void xorshift_by(unsigned long long count, int place, unsigned (&state)[5]) {
  for (; count != 0; count /= 4, ++place) {
    if (count % 4 == 0) continue;
    const unsigned* jump = xorwow_jump(place, count % 4);
    unsigned v[5] = {state[0], state[1], state[2], state[3], state[4]}, sum[5] = {};
    for (int word = 0; word < 5; ++word) {
      unsigned coefficients = jump[word];
      for (int bit = 0; bit < 32; ++bit, xorshift(v)) {
        for (int i = 0; i < 5; ++i) sum[i] ^= v[i] & (0 - (coefficients >> bit & 1));
      }
    }
    for (int i = 0; i < 5; ++i) state[i] = sum[i];
  }
}
}  // namespace __heddle

__HEDDLE_HOST_DEVICE unsigned curand(curandStateXORWOW_t* state) {
  __heddle::xorshift(state->v);
  state->d += __heddle::xorwow_increment;
  return state->v[4] + state->d;
}

__HEDDLE_HOST_DEVICE void skipahead(unsigned long long count, curandStateXORWOW_t* state) {
  __heddle::xorshift_by(count, 0, state->v);
  state->d += __heddle::xorwow_increment * static_cast<unsigned>(count);
}

__HEDDLE_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateXORWOW_t* state) {
  __heddle::xorshift_by(count, 32, state->v);
}

__HEDDLE_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                      unsigned long long offset, curandStateXORWOW_t* state) {
  unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49) * 1099087573U;
  unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
  curandStateXORWOW_t fresh = {6615241 + low + high,
                               {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
                               0,
                               0,
                               0,
                               0};
  skipahead_sequence(subsequence, &fresh);
  skipahead(offset, &fresh);
  *state = fresh;
}

// L'Ecuyer's MRG32k3a: the difference of two recurrences of order three.

namespace __heddle {
// The next term is c0 s[0] + c1 s[1] + c2 s[2], modulo 2^32 - gap.
template <unsigned gap, int c0, int c1, int c2>
struct Recurrence {
  enum : unsigned { modulus = 0U - gap };

  // a b + c. Each fold replaces 2^32 by the gap.
  static __HEDDLE_HOST_DEVICE unsigned multiply_add(unsigned a, unsigned b, unsigned c) {
    unsigned long long sum = 1ULL * a * b + c;
    sum = (sum >> 32) * gap + (sum & 0xffffffff);
    sum = (sum >> 32) * gap + (sum & 0xffffffff);
    return static_cast<unsigned>(sum >= modulus ? sum - modulus : sum);
  }
  static __HEDDLE_HOST_DEVICE unsigned add_multiple(int factor, unsigned a, unsigned sum) {
    return factor == 0 ? sum : multiply_add(factor < 0 ? unsigned(modulus) + factor : factor, a, sum);
  }

  static __HEDDLE_HOST_DEVICE unsigned step(unsigned (&s)[3]) {
    unsigned next = add_multiple(c0, s[0], add_multiple(c1, s[1], add_multiple(c2, s[2], 0)));
    s[0] = s[1], s[1] = s[2];
    return s[2] = next;
  }

  // Multiplies polynomials modulo the characteristic one, by Horner's rule.
  static __HEDDLE_HOST_DEVICE uint3 multiply(uint3 a, uint3 b) {
    uint3 sum = {0, 0, 0};
    const unsigned factors[] = {b.z, b.y, b.x};
    for (unsigned factor : factors) {
      sum = {multiply_add(factor, a.x, add_multiple(c0, sum.z, 0)),
             multiply_add(factor, a.y, add_multiple(c1, sum.z, sum.x)),
             multiply_add(factor, a.z, add_multiple(c2, sum.z, sum.y))};
    }
    return sum;
  }

  static __HEDDLE_RANDOM_LOOP void skip(unsigned long long count, uint3 jump, unsigned (&s)[3]) {
    for (; count != 0; count /= 2, jump = multiply(jump, jump)) {
      if (count % 2 == 0) continue;
      unsigned ahead[3] = {s[0], s[1], s[2]};
      for (unsigned& term : s) {
        term = multiply_add(jump.x, ahead[0], multiply_add(jump.y, ahead[1], multiply_add(jump.z, ahead[2], 0)));
        step(ahead);
      }
    }
  }
};
typedef Recurrence<209, -810728, 1403580, 0> FirstRecurrence;
typedef Recurrence<22853, -1370589, 0, 527612> SecondRecurrence;

__HEDDLE_HOST_DEVICE void skip(unsigned long long count, MrgJump jump, curandStateMRG32k3a_t* state) {
  FirstRecurrence::skip(count, jump.first, state->s1);
  SecondRecurrence::skip(count, jump.second, state->s2);
}
}  // namespace __heddle

// From 1 to the first modulus.
__HEDDLE_HOST_DEVICE double curand_MRG32k3a(curandStateMRG32k3a_t* state) {
  unsigned first = __heddle::FirstRecurrence::step(state->s1), second = __heddle::SecondRecurrence::step(state->s2);
  return first - second + (first > second ? 0U : unsigned(__heddle::FirstRecurrence::modulus));
}

__HEDDLE_HOST_DEVICE unsigned curand(curandStateMRG32k3a_t* state) {
  return static_cast<unsigned>(static_cast<unsigned long long>(curand_MRG32k3a(state) * 1.000000048662));
}

__HEDDLE_HOST_DEVICE void skipahead(unsigned long long count, curandStateMRG32k3a_t* state) {
  __heddle::skip(count, {{0, 1, 0}, {0, 1, 0}}, state);
}
__HEDDLE_HOST_DEVICE void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a_t* state) {
  __heddle::skip(count, __heddle::mrg_subsequence(), state);
}
__HEDDLE_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a_t* state) {
  __heddle::skip(count, __heddle::mrg_sequence(), state);
}

__HEDDLE_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                      unsigned long long offset, curandStateMRG32k3a_t* state) {
  unsigned low = seed == 0 ? 1 : static_cast<unsigned>(seed) ^ 0x55555555;
  unsigned high = seed == 0 ? 1 : static_cast<unsigned>(seed >> 32) ^ 0xaaaaaaaa;
  curandStateMRG32k3a_t fresh = {};
  for (int i = 0; i < 3; ++i) {
    fresh.s1[i] = __heddle::FirstRecurrence::multiply_add(i == 1 ? high : low, 12345, 0);
    fresh.s2[i] = __heddle::SecondRecurrence::multiply_add(i == 1 ? low : high, 12345, 0);
  }
  skipahead_subsequence(subsequence, &fresh);
  skipahead(offset, &fresh);
  *state = fresh;
}

// Salmon and others' Philox: ten rounds of a cipher turn a counter into four words.

__HEDDLE_HOST_DEVICE uint4 curand_Philox4x32_10(uint4 words, uint2 key) {
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    unsigned long long first = 0xd2511f53ULL * words.x, second = 0xcd9e8d57ULL * words.z;
    words = {unsigned(second >> 32) ^ words.y ^ key.x, unsigned(second), unsigned(first >> 32) ^ words.w ^ key.y,
             unsigned(first)};
  }
  return words;
}

namespace __heddle {
__HEDDLE_HOST_DEVICE void advance(curandStatePhilox4_32_10_t* state, unsigned long long low_step,
                                  unsigned long long high_step) {
  uint4& counter = state->ctr;
  unsigned long long low = (1ULL * counter.y << 32 | counter.x) + low_step;
  unsigned long long high = (1ULL * counter.w << 32 | counter.z) + high_step + (low < low_step);
  counter = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
  state->output = curand_Philox4x32_10(counter, state->key);
}
}  // namespace __heddle

__HEDDLE_HOST_DEVICE unsigned curand(curandStatePhilox4_32_10_t* state) {
  uint4 words = state->output;
  unsigned index = state->STATE;
  state->STATE = (index + 1) % 4;
  if (index == 3) __heddle::advance(state, 1, 0);
  return index == 0 ? words.x : index == 1 ? words.y : index == 2 ? words.z : words.w;
}

__HEDDLE_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10_t* state) {
  uint4 old = state->output;
  __heddle::advance(state, 1, 0);
  uint4 next = state->output;
  if (state->STATE & 1) old = {old.y, old.z, old.w, next.x}, next = {next.y, next.z, 0, 0};
  return state->STATE & 2 ? uint4{old.z, old.w, next.x, next.y} : old;
}

__HEDDLE_HOST_DEVICE void skipahead(unsigned long long count, curandStatePhilox4_32_10_t* state) {
  unsigned index = state->STATE + count % 4;
  state->STATE = index % 4;
  __heddle::advance(state, count / 4 + index / 4, 0);
}

__HEDDLE_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10_t* state) {
  __heddle::advance(state, 0, count);
}

__HEDDLE_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                      unsigned long long offset, curandStatePhilox4_32_10_t* state) {
  *state = {};
  state->key = {unsigned(seed), unsigned(seed >> 32)};
  state->STATE = offset % 4;
  __heddle::advance(state, offset / 4, subsequence);
}

#undef __HEDDLE_RANDOM_LOOP
