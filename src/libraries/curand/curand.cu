// cuRAND's host API. A generator deals its results out from many subsequences, in the order that NVIDIA's library has.
//
// XORWOW and MRG32k3a keep a state for each subsequence and take one item from each in turn, where an item is a result
// or a pair of normal deviates. Philox needs no state: it takes four results from each in turn, and computes where.
// The work is a task for each index, which runs as a kernel or, for a host generator, in a loop.
#include <curand_kernel.h>

#include <cstdio>

#include <new>
#include <utility>

namespace {

using Count = unsigned long long;

// Distributions: `fill` makes one item. `draws` is how many of Philox's words are set aside for each result.

template <class Result, int item_size, int draws_per_result>
struct Distribution {
  using Value = Result;
  static constexpr int size = item_size, draws = draws_per_result;
};

struct Bits : Distribution<unsigned, 1, 1> {
  __host__ __device__ void fill(auto* state, Value* item) const { *item = curand(state); }
};

struct Uniform : Distribution<float, 1, 1> {
  __host__ __device__ void fill(auto* state, Value* item) const { *item = curand_uniform(state); }
};

struct UniformDouble : Distribution<double, 1, 2> {
  __host__ __device__ void fill(auto* state, Value* item) const { *item = __heddle::precise_uniform(state); }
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
  __host__ __device__ void store(auto pair, Real* item) const {
    item[0] = mean + deviation * pair.x, item[1] = mean + deviation * pair.y;
    if (exponential) item[0] = exp(item[0]), item[1] = exp(item[1]);
  }
};

template <class State>
struct SeedTask {
  State* states;
  Count subsequences, seed, offset;

  __host__ __device__ void operator()(Count index) const {
    curand_init(seed, index, offset / subsequences + (index < offset % subsequences), states + index);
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
    State state = *stored;
    for (Count item = index; item < items; item += subsequences) kind.fill(&state, out + item * Kind::size);
    *stored = state;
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

template <class Task>
__global__ void curand_generate(Task task, Count tasks) {
  Count index = Count(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < tasks) task(index);
}

}  // namespace

struct curandGenerator_st {
  curandRngType_t type;
  bool on_host;
  cudaStream_t stream = nullptr;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
  Count seed = 0;
  Count offset = 0;  // Counts the items made since it was set, or for Philox the results.
  void* states = nullptr;
  bool seeded = false;

  static constexpr Count few_subsequences = 4096, many_subsequences = 81920;

  ~curandGenerator_st() { on_host ? free(states) : void(cudaFree(states)); }

  Count subsequences() const {
    bool many = type == CURAND_RNG_PSEUDO_MRG32K3A && ordering != CURAND_ORDERING_PSEUDO_LEGACY;
    return many ? many_subsequences : few_subsequences;
  }

  template <class Task>
  curandStatus_t run(Task task, Count tasks) const {
    if (on_host) {
      for (Count index = 0; index < tasks; ++index) task(index);
      return CURAND_STATUS_SUCCESS;
    }
    constexpr unsigned threads = 128;
    void* arguments[] = {&task, &tasks};
    cudaError_t error = cudaLaunchKernel(reinterpret_cast<void*>(curand_generate<Task>),
                                         (tasks + threads - 1) / threads, threads, arguments, 0, stream);
    return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
  }

  template <class State>
  curandStatus_t prepare() {
    size_t bytes = sizeof(State) * (type == CURAND_RNG_PSEUDO_MRG32K3A ? many_subsequences : few_subsequences);
    if (!states && on_host) states = malloc(bytes);
    if (!states && (on_host || cudaMalloc(&states, bytes) != cudaSuccess)) return CURAND_STATUS_ALLOCATION_FAILED;
    if (seeded) return CURAND_STATUS_SUCCESS;
    curandStatus_t status =
        run(SeedTask<State>{static_cast<State*>(states), subsequences(), seed, offset}, subsequences());
    seeded = status == CURAND_STATUS_SUCCESS;
    return status;
  }

  template <class State, class Kind>
  curandStatus_t deal(Kind kind, typename Kind::Value* out, Count count) {
    if (count % Kind::size != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    if (curandStatus_t status = prepare<State>()) return status;
    Count items = count / Kind::size, next = std::exchange(offset, offset + items) % subsequences();
    return run(DealTask<State, Kind>{static_cast<State*>(states), subsequences(), next, items, kind, out},
               min(items, subsequences()));
  }
};

namespace {

template <class Kind>
curandStatus_t generate(curandGenerator_t generator, typename Kind::Value* out, Count count, Kind kind) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (count == 0) return CURAND_STATUS_SUCCESS;
  if (generator->type == CURAND_RNG_PSEUDO_XORWOW) return generator->deal<curandStateXORWOW_t>(kind, out, count);
  if (generator->type == CURAND_RNG_PSEUDO_MRG32K3A) return generator->deal<curandStateMRG32k3a_t>(kind, out, count);
  Count offset = std::exchange(generator->offset, generator->offset + count);
  return generator->run(PhiloxTask<Kind>{generator->seed, offset, count, kind, out}, (offset % 4 + count + 3) / 4);
}

curandStatus_t create(curandGenerator_t* generator, curandRngType_t type, bool on_host) {
  if (!generator) return CURAND_STATUS_INITIALIZATION_FAILED;
  if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
  if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_MRG32K3A &&
      type != CURAND_RNG_PSEUDO_PHILOX4_32_10) {
    fprintf(stderr, "heddle: cuRAND generator %d is not supported; use XORWOW, MRG32K3A or PHILOX4_32_10\n", type);
    return CURAND_STATUS_TYPE_ERROR;
  }
  *generator = new (std::nothrow) curandGenerator_st{type, on_host};
  return *generator ? CURAND_STATUS_SUCCESS : CURAND_STATUS_ALLOCATION_FAILED;
}

// The states are made again only if the setting changes.
template <class Setting>
curandStatus_t configure(curandGenerator_t generator, Setting curandGenerator_st::* setting, Setting value) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (std::exchange(generator->*setting, value) != value) generator->seeded = false;
  return CURAND_STATUS_SUCCESS;
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, false);
}
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  delete generator;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetVersion(int* version) {
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
  constexpr int parts[] = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
  if (static_cast<unsigned>(type) > PATCH_LEVEL) return CURAND_STATUS_OUT_OF_RANGE;
  *value = parts[type];
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, Count seed) {
  return configure(generator, &curandGenerator_st::seed, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, Count offset) {
  return configure(generator, &curandGenerator_st::offset, offset);
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  bool known = ordering == CURAND_ORDERING_PSEUDO_BEST || ordering == CURAND_ORDERING_PSEUDO_DEFAULT ||
               ordering == CURAND_ORDERING_PSEUDO_LEGACY || ordering == CURAND_ORDERING_PSEUDO_DYNAMIC;
  return known ? configure(generator, &curandGenerator_st::ordering, ordering) : CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->type == CURAND_RNG_PSEUDO_XORWOW) return generator->prepare<curandStateXORWOW_t>();
  if (generator->type == CURAND_RNG_PSEUDO_MRG32K3A) return generator->prepare<curandStateMRG32k3a_t>();
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
  return generate(generator, out, count, Bits{});
}
curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return generate(generator, out, count, Uniform{});
}
curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
  return generate(generator, out, count, UniformDouble{});
}
curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t count, float mean,
                                    float deviation) {
  return generate(generator, out, count, Normal<float, false>{{}, mean, deviation});
}
curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t count, double mean,
                                          double deviation) {
  return generate(generator, out, count, Normal<double, false>{{}, mean, deviation});
}
curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t count, float mean,
                                       float deviation) {
  return generate(generator, out, count, Normal<float, true>{{}, mean, deviation});
}
curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t count, double mean,
                                             double deviation) {
  return generate(generator, out, count, Normal<double, true>{{}, mean, deviation});
}
curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* out, size_t count, double mean) {
  return mean > 0 && mean <= 400000 ? generate(generator, out, count, Poisson{{}, mean}) : CURAND_STATUS_OUT_OF_RANGE;
}

static curandStatus_t refuse_sobol() {
  fprintf(stderr, "heddle: cuRAND's Sobol sequences are not supported; use XORWOW, MRG32K3A or PHILOX4_32_10\n");
  return CURAND_STATUS_TYPE_ERROR;
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t**, curandDirectionVectorSet_t) {
  return refuse_sobol();
}
curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t**, curandDirectionVectorSet_t) {
  return refuse_sobol();
}
curandStatus_t curandGetScrambleConstants32(unsigned**) { return refuse_sobol(); }
curandStatus_t curandGetScrambleConstants64(unsigned long long**) { return refuse_sobol(); }
