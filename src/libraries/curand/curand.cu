// cuRAND's host API. A generator deals its results out from many subsequences, in the order that NVIDIA's library has.
//
// XORWOW and MRG32k3a keep a state for each subsequence and take one item from each in turn, where an item is a result
// or a pair of normal deviates. Philox needs no state: it takes four results from each in turn, and computes where.
// MT19937 deals as XORWOW does, which is not NVIDIA's order. Sobol's points are computed from their indices.
#include <cstdio>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "tasks.h"

struct curandGenerator_st {
  curandRngType_t type;
  bool on_host;
  cudaStream_t stream = nullptr;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
  Count seed = 0;
  Count offset = 0;  // Counts the items made since it was set, or for Philox the results.
  // Philox starts here again whenever it is seeded. As in NVIDIA's library, this moves on by one for each four results.
  Count restart = 0;
  unsigned dimensions = 1;
  void* states = nullptr;  // For Sobol, the direction vectors and then the scrambles.
  bool seeded = false;

  static constexpr Count few_subsequences = 4096, many_subsequences = 81920, twisters = 256;

  ~curandGenerator_st() { release(); }

  void release() {
    if (states) on_host ? free(states) : void(cudaFree(states));
    states = nullptr;
  }

  bool is_quasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
  bool is_twister() const { return type == CURAND_RNG_PSEUDO_MT19937 || type == CURAND_RNG_PSEUDO_MTGP32; }
  bool is_wide() const { return type >= CURAND_RNG_QUASI_SOBOL64; }

  bool allocate(size_t bytes) {
    if (!states && on_host) states = malloc(bytes);
    return states || (!on_host && cudaMalloc(&states, bytes) == cudaSuccess);
  }

  Count subsequences() const {
    if (type == CURAND_RNG_PSEUDO_MT19937) return twisters;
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
    size_t bytes = sizeof(State) * (type == CURAND_RNG_PSEUDO_MRG32K3A ? many_subsequences : subsequences());
    if (!allocate(bytes)) return CURAND_STATUS_ALLOCATION_FAILED;
    if (seeded) return CURAND_STATUS_SUCCESS;
    curandStatus_t status = run(SeedTask<State>{static_cast<State*>(states), subsequences(), seed, offset,
                                                ordering == CURAND_ORDERING_PSEUDO_SEEDED},
                                subsequences());
    seeded = status == CURAND_STATUS_SUCCESS;
    return status;
  }

  template <class State, class Kind>
  curandStatus_t deal(Kind kind, typename Kind::Value* out, Count count) {
    if (count % Kind::size != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    Count items = count / Kind::size, next = std::exchange(offset, offset + items) % subsequences();
    return run(DealTask<State, Kind>{static_cast<State*>(states), subsequences(), next, items, kind, out},
               min(items, subsequences()));
  }

  curandStatus_t upload(void* to, const auto& elements) {
    size_t bytes = elements.size() * sizeof elements[0];
    if (on_host) memcpy(to, elements.data(), bytes);
    seeded = on_host || cudaMemcpyAsync(to, elements.data(), bytes, cudaMemcpyHostToDevice, stream) == cudaSuccess;
    return seeded ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
  }

  curandStatus_t prepare_mtgp() {
    if (seeded) return CURAND_STATUS_SUCCESS;
    if (!allocate(sizeof(MtgpTables))) return CURAND_STATUS_ALLOCATION_FAILED;
    auto* tables = static_cast<MtgpTables*>(states);
    offset = 0;
    if (curandStatus_t status = upload(&tables->parameters, __heddle::mtgp_tables(mtgp32dc_params_fast_11213)))
      return status;
    return upload(tables->states,
                  __heddle::mtgp_states(mtgp32dc_params_fast_11213, &tables->parameters, MtgpTables::sequences, seed));
  }

  template <class Kind>
  curandStatus_t twist(Kind kind, typename Kind::Value* out, Count count) {
    if (type == CURAND_RNG_PSEUDO_MT19937) return deal<Twister>(kind, out, count);
    Count first = std::exchange(offset, offset + count);
    return run(MtgpTask<Kind>{static_cast<MtgpTables*>(states), first, count, kind, out}, MtgpTables::sequences);
  }

  template <class Word>
  curandStatus_t prepare_sobol(auto get_vectors, auto get_scrambles) {
    if (seeded) return CURAND_STATUS_SUCCESS;
    Word(*vectors)[8 * sizeof(Word)], *scrambles = nullptr;
    auto set = curandDirectionVectorSet_t(type - CURAND_RNG_QUASI_SOBOL32 + CURAND_DIRECTION_VECTORS_32_JOEKUO6);
    if (curandStatus_t status = get_vectors(&vectors, set)) return status;
    if (type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
      get_scrambles(&scrambles);
    std::vector<Word> table(*vectors, *vectors + dimensions * std::size(*vectors));
    for (unsigned i = 0; i < dimensions; ++i) table.push_back(scrambles ? scrambles[i] : 0);
    size_t bytes = table.size() * sizeof(Word);
    release();
    if (!allocate(bytes)) return CURAND_STATUS_ALLOCATION_FAILED;
    return upload(states, table);
  }

  curandStatus_t prepare_any() {
    if (type == CURAND_RNG_PSEUDO_XORWOW) return prepare<curandStateXORWOW_t>();
    if (type == CURAND_RNG_PSEUDO_MRG32K3A) return prepare<curandStateMRG32k3a_t>();
    if (type == CURAND_RNG_PSEUDO_MT19937) return offset *= seeded, prepare<Twister>();
    if (type == CURAND_RNG_PSEUDO_MTGP32) return prepare_mtgp();
    if (is_wide()) return prepare_sobol<Count>(curandGetDirectionVectors64, curandGetScrambleConstants64);
    if (is_quasi()) return prepare_sobol<unsigned>(curandGetDirectionVectors32, curandGetScrambleConstants32);
    if (!std::exchange(seeded, true)) offset = restart;
    return CURAND_STATUS_SUCCESS;
  }

  template <class Word, class Kind>
  curandStatus_t sobol(Kind kind, typename Kind::Value* out, Count count) {
    if (count % dimensions != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    const Word* vectors = static_cast<const Word*>(states);
    Count points = count / dimensions, first = std::exchange(offset, offset + points);
    return run(SobolTask<Word, Kind>{vectors, vectors + dimensions * 8 * sizeof(Word), first, points, kind, out},
               count);
  }
};

namespace {

curandStatus_t refuse(const char* reason) {
  fprintf(stderr, "heddle: %s\n", reason);
  return CURAND_STATUS_TYPE_ERROR;
}

template <class Kind>
curandStatus_t generate(curandGenerator_t generator, typename Kind::Value* out, Count count, Kind kind) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (count == 0) return CURAND_STATUS_SUCCESS;
  if (curandStatus_t status = generator->prepare_any()) return status;
  if constexpr (std::is_same_v<Kind, Poisson>) {
    if (generator->is_quasi()) return refuse("curandGeneratePoisson takes no Sobol generator; use a pseudorandom one");
    if (generator->is_twister()) return generator->twist(kind, out, count);
  } else {
    if (generator->is_wide()) return generator->sobol<Count>(kind, out, count);
    if (generator->is_quasi()) return generator->sobol<unsigned>(kind, out, count);
    if (generator->is_twister()) return generator->twist(WordByWord<Kind>{{}, kind}, out, count);
  }
  if (generator->type == CURAND_RNG_PSEUDO_XORWOW) return generator->deal<curandStateXORWOW_t>(kind, out, count);
  if (generator->type == CURAND_RNG_PSEUDO_MRG32K3A) return generator->deal<curandStateMRG32k3a_t>(kind, out, count);
  Count offset = std::exchange(generator->offset, generator->offset + count);
  generator->restart += (offset % 4 + count) / 4;
  return generator->run(PhiloxTask<Kind>{generator->seed, offset, count, kind, out}, (offset % 4 + count + 3) / 4);
}

bool is_poisson_mean(double mean) { return mean > 0 && mean <= 400000; }

curandStatus_t create(curandGenerator_t* generator, curandRngType_t type, bool on_host) {
  if (!generator) return CURAND_STATUS_INITIALIZATION_FAILED;
  if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
  if (type == CURAND_RNG_QUASI_DEFAULT) type = CURAND_RNG_QUASI_SOBOL32;
  if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_MRG32K3A && type != CURAND_RNG_PSEUDO_MT19937 &&
      type != CURAND_RNG_PSEUDO_PHILOX4_32_10 && type != CURAND_RNG_PSEUDO_MTGP32 &&
      (type < CURAND_RNG_QUASI_SOBOL32 || type > CURAND_RNG_QUASI_SCRAMBLED_SOBOL64))
    return CURAND_STATUS_TYPE_ERROR;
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
  if (generator && generator->is_quasi()) return CURAND_STATUS_TYPE_ERROR;
  return configure(generator, &curandGenerator_st::seed, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, Count offset) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->is_twister()) return CURAND_STATUS_TYPE_ERROR;
  generator->offset = generator->restart = offset;
  generator->seeded &= generator->is_quasi();
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  bool fits = ordering == CURAND_ORDERING_PSEUDO_DEFAULT || ordering == CURAND_ORDERING_PSEUDO_LEGACY ||
              (ordering == CURAND_ORDERING_PSEUDO_BEST && generator->type != CURAND_RNG_PSEUDO_MT19937) ||
              (ordering == CURAND_ORDERING_PSEUDO_SEEDED && generator->type == CURAND_RNG_PSEUDO_XORWOW) ||
              (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && !generator->on_host &&
               generator->type != CURAND_RNG_PSEUDO_MT19937);
  if (generator->is_quasi()) fits = ordering == CURAND_ORDERING_QUASI_DEFAULT;
  return fits ? configure(generator, &curandGenerator_st::ordering, ordering) : CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  if (generator && !generator->is_quasi()) return CURAND_STATUS_TYPE_ERROR;
  if (dimensions < 1 || dimensions > 20000) return CURAND_STATUS_OUT_OF_RANGE;
  return configure(generator, &curandGenerator_st::dimensions, dimensions);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  generator->seeded = false;
  return generator->prepare_any();
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
  return generator && generator->is_wide() ? CURAND_STATUS_TYPE_ERROR
                                           : generate(generator, out, count, Bits<unsigned>{});
}
curandStatus_t curandGenerateLongLong(curandGenerator_t generator, Count* out, size_t count) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (!generator->is_wide()) return CURAND_STATUS_TYPE_ERROR;
  curandStatus_t status = generator->prepare_any();
  return status || !count ? status : generator->sobol<Count>(Bits<Count>{}, out, count);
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
  return is_poisson_mean(mean) ? generate(generator, out, count, Poisson{{}, mean}) : CURAND_STATUS_OUT_OF_RANGE;
}
curandStatus_t curandGeneratePoissonMethod(curandGenerator_t generator, unsigned* out, size_t count, double mean,
                                           curandMethod_t) {
  return curandGeneratePoisson(generator, out, count, mean);
}

curandStatus_t curandCreatePoissonDistribution(double mean, curandDiscreteDistribution_t* distribution) {
  if (!distribution) return CURAND_STATUS_NOT_INITIALIZED;
  if (!is_poisson_mean(mean)) return CURAND_STATUS_OUT_OF_RANGE;
  curandDiscreteDistribution_st value{mean};
  if (cudaMalloc(distribution, sizeof value) != cudaSuccess) return CURAND_STATUS_ALLOCATION_FAILED;
  if (cudaMemcpy(*distribution, &value, sizeof value, cudaMemcpyHostToDevice) == cudaSuccess &&
      cudaStreamSynchronize(nullptr) == cudaSuccess)
    return CURAND_STATUS_SUCCESS;
  cudaFree(std::exchange(*distribution, nullptr));
  return CURAND_STATUS_PREEXISTING_FAILURE;
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
  if (!distribution) return CURAND_STATUS_NOT_INITIALIZED;
  return cudaFree(distribution) == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_PREEXISTING_FAILURE;
}
