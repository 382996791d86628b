// cuBLASLt's functions. A CPU has one algorithm, which needs no workspace.
#include <atomic>

#include "libraries/cublas/lt.h"

namespace heddle::cublas {
namespace {

const Library& library() {
  static const auto* library = new Library{
      "cuBLASLt", "cublasLt",       {"cuBLASLt", {"libcublasLt.so.13", "libcublasLt.so.12"}}, kStatuses, kVersion,
      nullptr,    "cublasLtDestroy"};
  return *library;
}

constexpr size_t kTypesOfAProduct = 6;
constexpr cublasLtMatmulHeuristicResult_t kOnlyAlgorithm{.wavesCount = 1};
std::atomic<size_t> cache_capacity = 8192;

void get_cache_capacity(Call& c) { c.give(cache_capacity.load()); }
void set_cache_capacity(Call& c) { cache_capacity = c.next().bits; }

void propose_algorithms(Call& c) {
  if (auto* count = c.from_end(1).as<int*>()) *count = 0;
  check_product(c);
  c.pointer("preference");
  c.integer("requestedAlgoCount", 1);
  c.object<cublasLtMatmulHeuristicResult_t>("results") = kOnlyAlgorithm;
  c.give(1);
}

void check_algorithm(Call& c) {
  check_product(c);
  c.pointer("algo");
  auto& result = c.object<cublasLtMatmulHeuristicResult_t>("result");
  result = {.algo = result.algo, .wavesCount = 1};
}

void list_algorithms(Call& c) {
  c.skip(kTypesOfAProduct);
  c.integer("requestedAlgoCount", 1);
  c.give(0);
  c.give(1);
}

void init_algorithm(Call& c) {
  c.skip(kTypesOfAProduct);
  if (c.next().bits) c.unsupported("the only algorithm on a CPU is number 0");
  c.object<cublasLtMatmulAlgo_t>("algo") = {};
}

}  // namespace

#define __HEDDLE_LT(name, role, routine, ...) HEDDLE_ENTRY(cublasStatus_t, cublasLt##name, role, routine, __VA_ARGS__)
#include <heddle/blas_lt_routines.def>

extern "C" {

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }
cublasStatus_t cublasLtLoggerForceDisable() {
  return cublasStatus_t(enter(library(), __func__, Role::Host, ignored, {}));
}

unsigned cublasLtDisableCpuInstructionsSetMask(unsigned mask) {
  static std::atomic<unsigned> latest;
  return latest.exchange(mask);
}

}  // extern "C"
}  // namespace heddle::cublas
