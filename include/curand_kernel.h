// cuRAND's device API, which host code may call too: XORWOW, MRG32k3a, Philox, MTGP32 and Sobol.
#pragma once
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"
#include "heddle/random/generators.h"

namespace __heddle {
constexpr float word_unit = 1 / 4294967296.0F, turn = 6.2831855F;
constexpr double wide_unit = 1 / 9007199254740992.0, mrg_unit = 2.3283065498378288e-10;

// Uniform in (0, 1].
__HEDDLE_HOST_DEVICE float uniform(unsigned x) { return static_cast<float>(x) * word_unit + word_unit / 2; }
__HEDDLE_HOST_DEVICE double uniform(unsigned low, unsigned high) {
  return static_cast<double>(low ^ 1ULL * high << 21) * wide_unit + wide_unit / 2;
}

// Box and Muller's transform, of a uniform deviate and an angle: in radians for float, in turns for double.
__HEDDLE_HOST_DEVICE float2 normal_pair(float uniform, float angle) {
  float radius = sqrtf(-2 * logf(uniform));
#if defined(__CUDA_ARCH__)
  return {radius * __sinf(angle), radius * __cosf(angle)};
#else
  return {radius * sinf(angle), radius * cosf(angle)};
#endif
}
__HEDDLE_HOST_DEVICE double2 normal_pair(double uniform, double angle) {
  double radius = sqrt(-2 * log(uniform));
#if defined(__CUDA_ARCH__)
  return {radius * sinpi(2 * angle), radius * cospi(2 * angle)};
#else
  return {radius * sin(6.2831853071795865 * angle), radius * cos(6.2831853071795865 * angle)};
#endif
}
__HEDDLE_HOST_DEVICE float2 normal_pair(unsigned x, unsigned y) {
  return normal_pair(uniform(x), static_cast<float>(y) * (word_unit * turn) + word_unit * turn / 2);
}

template <class State>
__HEDDLE_HOST_DEVICE double precise_uniform(State* state) {
  unsigned low = curand(state);
  return uniform(low, curand(state));
}
__HEDDLE_HOST_DEVICE double precise_uniform(curandStateMRG32k3a_t* state) { return curand_MRG32k3a(state) * mrg_unit; }
}  // namespace __heddle

template <class State>
__HEDDLE_HOST_DEVICE float curand_uniform(State* state) {
  return __heddle::uniform(curand(state));
}
__HEDDLE_HOST_DEVICE float curand_uniform(curandStateMRG32k3a_t* state) {
  return static_cast<float>(__heddle::precise_uniform(state));
}

template <class State>
__HEDDLE_HOST_DEVICE double curand_uniform_double(State* state) {
  return __heddle::precise_uniform(state);
}
__HEDDLE_HOST_DEVICE double curand_uniform_double(curandStatePhilox4_32_10_t* state) {
  return (curand(state) + 1.0) * __heddle::word_unit;
}

template <class State>
__HEDDLE_HOST_DEVICE float2 curand_normal2(State* state) {
  unsigned first = curand(state);
  return __heddle::normal_pair(first, curand(state));
}
__HEDDLE_HOST_DEVICE float2 curand_normal2(curandStateMRG32k3a_t* state) {
  float first = curand_uniform(state);
  return __heddle::normal_pair(first, curand_uniform(state) * __heddle::turn);
}

template <class State>
__HEDDLE_HOST_DEVICE double2 curand_normal2_double(State* state) {
  double first = __heddle::precise_uniform(state);
  return __heddle::normal_pair(first, __heddle::precise_uniform(state));
}

#define __HEDDLE_NORMALS(suffix, Real, exp)                                                                      \
  template <class State>                                                                                         \
  __HEDDLE_HOST_DEVICE Real curand_normal##suffix(State* state) {                                                \
    if (state->boxmuller_flag##suffix) return state->boxmuller_flag##suffix = 0, state->boxmuller_extra##suffix; \
    Real##2 pair = curand_normal2##suffix(state);                                                                \
    state->boxmuller_flag##suffix = 1;                                                                           \
    state->boxmuller_extra##suffix = pair.y;                                                                     \
    return pair.x;                                                                                               \
  }                                                                                                              \
  template <class State>                                                                                         \
  __HEDDLE_HOST_DEVICE Real curand_log_normal##suffix(State* state, Real mean, Real deviation) {                 \
    return exp(mean + deviation * curand_normal##suffix(state));                                                 \
  }                                                                                                              \
  template <class State>                                                                                         \
  __HEDDLE_HOST_DEVICE Real##2 curand_log_normal2##suffix(State* state, Real mean, Real deviation) {             \
    Real##2 pair = curand_normal2##suffix(state);                                                                \
    return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};                                     \
  }                                                                                                              \
  __HEDDLE_HOST_DEVICE Real##4 curand_normal4##suffix(curandStatePhilox4_32_10_t* state) {                       \
    Real##2 first = curand_normal2##suffix(state), second = curand_normal2##suffix(state);                       \
    return {first.x, first.y, second.x, second.y};                                                               \
  }                                                                                                              \
  __HEDDLE_HOST_DEVICE Real##4 curand_log_normal4##suffix(curandStatePhilox4_32_10_t* state, Real mean,          \
                                                          Real deviation) {                                      \
    Real##2 first = curand_log_normal2##suffix(state, mean, deviation);                                          \
    Real##2 second = curand_log_normal2##suffix(state, mean, deviation);                                         \
    return {first.x, first.y, second.x, second.y};                                                               \
  }
__HEDDLE_NORMALS(, float, expf)
__HEDDLE_NORMALS(_double, double, exp)
#undef __HEDDLE_NORMALS

__HEDDLE_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10_t* state) {
  uint4 words = curand4(state);
  return {__heddle::uniform(words.x), __heddle::uniform(words.y), __heddle::uniform(words.z),
          __heddle::uniform(words.w)};
}
__HEDDLE_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10_t* state) {
  uint4 words = curand4(state);
  return {__heddle::uniform(words.x, words.y), __heddle::uniform(words.z, words.w)};
}
__HEDDLE_HOST_DEVICE double4 curand_uniform4_double(curandStatePhilox4_32_10_t* state) {
  double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
  return {first.x, first.y, second.x, second.y};
}

// Knuth's product for a small mean, a normal deviate for a large one, and Hörmann's transformed rejection between.
template <class State>
__HEDDLE_HOST_DEVICE unsigned curand_poisson(State* state, double mean) {
  if (mean > 4000) return static_cast<unsigned>(sqrt(mean) * curand_normal_double(state) + mean + 0.5);
  if (mean < 64) {
    unsigned count = 0;
    for (float product = expf(static_cast<float>(mean)); (product *= curand_uniform(state)) > 1;) ++count;
    return count;
  }
  double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  for (;;) {
    double u = curand_uniform_double(state) - 0.5, v = curand_uniform_double(state), margin = 0.5 - fabs(u);
    double count = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return static_cast<unsigned>(count);
    if (count < 0 || (margin < 0.013 && v > margin)) continue;
    double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (log(hat) <= count * log(mean) - mean - lgamma(count + 1)) return static_cast<unsigned>(count);
  }
}

__HEDDLE_HOST_DEVICE uint4 curand_poisson4(curandStatePhilox4_32_10_t* state, double mean) {
  return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean),
          curand_poisson(state, mean)};
}

template <class State>
__HEDDLE_HOST_DEVICE unsigned curand_discrete(State* state, curandDiscreteDistribution_t distribution) {
  return curand_poisson(state, distribution->mean);
}
__HEDDLE_HOST_DEVICE uint4 curand_discrete4(curandStatePhilox4_32_10_t* state,
                                            curandDiscreteDistribution_t distribution) {
  return curand_poisson4(state, distribution->mean);
}

// Their normal deviates need CUDA's mathematical functions.
#if defined(__CUDACC__)
#include "heddle/random/word_by_word.h"

#include "heddle/random/mtgp32.h"
#include "heddle/random/sobol.h"
#undef __HEDDLE_WORD_BY_WORD
#endif
