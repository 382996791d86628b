// cuRAND's work, as a task for each index, which runs as a kernel or, for a host generator, in a loop.
#pragma once

#include <curand_mtgp32_host.h>

#include <type_traits>

namespace {

using Count = unsigned long long;

// Distributions: `fill` makes one item, and `of_word` one result of a single word.
// `draws` is how many of Philox's words are set aside for each result.

template <class Result, int item_size, int draws_per_result>
struct Distribution {
  using Value = Result;
  static constexpr int size = item_size, draws = draws_per_result;
};

template <class Word>
struct Bits : Distribution<Word, 1, 1> {
  __host__ __device__ void fill(auto* state, Word* item) const { *item = curand(state); }
  __host__ __device__ Word of_word(auto word) const { return Word(word); }
};

struct Uniform : Distribution<float, 1, 1> {
  __host__ __device__ void fill(auto* state, Value* item) const { *item = curand_uniform(state); }
  __host__ __device__ Value of_word(auto word) const {
    return __heddle::uniform(unsigned(word >> (8 * sizeof word - 32)));
  }
};

struct UniformDouble : Distribution<double, 1, 2> {
  __host__ __device__ void fill(auto* state, Value* item) const { *item = __heddle::precise_uniform(state); }
  __host__ __device__ Value of_word(auto word) const { return __heddle::point_uniform(word); }
};

struct Poisson : Distribution<unsigned, 1, 1024> {
  double mean;
  __host__ __device__ void fill(auto* state, Value* item) const { *item = curand_poisson(state, mean); }
};

template <class Real, bool exponential>
struct Normal : Distribution<Real, 2, sizeof(Real) / sizeof(unsigned)> {
  Real mean, deviation;

  __host__ __device__ void fill(auto* state, Real* item) const {
    if constexpr (sizeof(Real) == sizeof(float)) {
      store(curand_normal2(state), item);
    } else {
      store(curand_normal2_double(state), item);
    }
  }
  __host__ __device__ Real of_word(auto word) const {
    Real deviate = mean + deviation * Real(__heddle::point_normal(word));
    return exponential ? exp(deviate) : deviate;
  }
  __host__ __device__ void store(auto pair, Real* item) const {
    item[0] = mean + deviation * pair.x, item[1] = mean + deviation * pair.y;
    if (exponential) item[0] = exp(item[0]), item[1] = exp(item[1]);
  }
};

/// For the generators that give each result one word.
template <class Kind>
struct WordByWord : Distribution<typename Kind::Value, 1, 1> {
  Kind kind;
  __host__ __device__ void fill(auto* state, typename Kind::Value* item) const { *item = kind.of_word(curand(state)); }
};

/// Matsumoto and Nishimura's MT19937, which here renews each word of its state just before it is used.
struct Twister {
  static constexpr unsigned size = 624, middle = 397;
  unsigned words[size], next;
  int boxmuller_flag_double;
  double boxmuller_extra_double;
};

__host__ __device__ unsigned curand(Twister* state) {
  unsigned *words = state->words, i = state->next;
  state->next = (i + 1) % Twister::size;
  unsigned y = (words[i] & 0x80000000) | (words[state->next] & 0x7fffffff);
  y = words[i] = words[(i + Twister::middle) % Twister::size] ^ y >> 1 ^ (y & 1) * 0x9908b0df;
  y ^= y >> 11, y ^= y << 7 & 0x9d2c5680, y ^= y << 15 & 0xefc60000;
  return y ^ y >> 18;
}

/// The first subsequence is the standard one for the seed. Philox fills the states of the others.
__host__ __device__ void curand_init(Count seed, Count subsequence, Count offset, Twister* state) {
  curandStatePhilox4_32_10_t filler;
  ::curand_init(seed, subsequence, 0, &filler);
  for (unsigned i = 0, word = unsigned(seed); i < Twister::size; word = 1812433253 * (word ^ word >> 30) + ++i)
    state->words[i] = subsequence ? ::curand(&filler) : word;
  state->next = state->boxmuller_flag_double = 0;
  while (offset--) curand(state);
}

template <class State>
struct SeedTask {
  State* states;
  Count subsequences, seed, offset;
  bool by_seeds;  ///< The quick way, which gives each state another seed and so may overlap.

  __host__ __device__ void operator()(Count index) const {
    curand_init(seed + by_seeds * index, by_seeds ? 0 : index, offset / subsequences + (index < offset % subsequences),
                states + index);
  }
};

template <class State, class Kind>
struct DealTask {
  State* states;
  Count subsequences, next_subsequence, items;
  Kind kind;
  typename Kind::Value* out;

  __host__ __device__ void operator()(Count index) const {
    Count subsequence = index + next_subsequence;
    State* stored = states + (subsequence < subsequences ? subsequence : subsequence - subsequences);
    if constexpr (std::is_same_v<State, Twister>) {
      draw(stored, index);
    } else {
      State in_registers = *stored;
      draw(&in_registers, index);
      *stored = in_registers;
    }
  }
  __host__ __device__ void draw(State* state, Count index) const {
    for (Count item = index; item < items; item += subsequences) kind.fill(state, out + item * Kind::size);
  }
};

template <class Kind>
struct PhiloxTask {
  static constexpr Count subsequences = 65536;
  Count seed, offset, count;
  Kind kind;
  typename Kind::Value* out;

  __host__ __device__ void operator()(Count index) const {
    Count group = offset / 4 + index;
    curandStatePhilox4_32_10_t state;
    curand_init(seed, group % subsequences, group / subsequences * 4 * Kind::draws, &state);
    typename Kind::Value results[4];
    for (int i = 0; i < 4; i += Kind::size) kind.fill(&state, results + i);
    for (int i = 0; i < 4; ++i) {
      Count place = 4 * index + i - offset % 4;  // Wraps around before the first.
      if (place < count) out[place] = results[i];
    }
  }
};

/// A state of MTGP32 that one thread has to itself.
struct LoneMtgp {
  curandStateMtgp32_t* state;
  int boxmuller_flag_double;
  double boxmuller_extra_double;
};

__host__ __device__ unsigned curand(LoneMtgp* lone) {
  unsigned word = __heddle::mtgp_word(lone->state, 0);
  lone->state->offset = (lone->state->offset + 1) & MTGP32_STATE_MASK;
  return word;
}

/// Each sequence in turn gives a run of results.
struct MtgpTables {
  static constexpr Count sequences = 192, run = 256;
  curandStateMtgp32_t states[sequences];
  mtgp32_kernel_params_t parameters;
};

template <class Kind>
struct MtgpTask {
  MtgpTables* tables;
  Count offset, count;
  Kind kind;
  typename Kind::Value* out;

  __host__ __device__ void operator()(Count index) const {
    constexpr Count run = MtgpTables::run, round = MtgpTables::sequences * run;
    LoneMtgp state{tables->states + index};
    for (Count first = offset / round * round + index * run; first < offset + count; first += round)
      for (Count place = max(first, offset); place < min(first + run, offset + count); ++place)
        kind.fill(&state, out + (place - offset));
  }
};

/// The results of one dimension come together.
template <class Word, class Kind>
struct SobolTask {
  const Word *vectors, *scrambles;
  Count offset, points;
  Kind kind;
  typename Kind::Value* out;

  __host__ __device__ void operator()(Count index) const {
    Count dimension = index / points;
    Word point = __heddle::sobol_point(vectors + dimension * 8 * sizeof(Word), Word(offset + index % points));
    out[index] = kind.of_word(point ^ scrambles[dimension]);
  }
};

template <class Task>
__global__ void curand_generate(Task task, Count tasks) {
  Count index = Count(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < tasks) task(index);
}

}  // namespace
