// cuBLAS's functions, with the routines for its handles and for the copies that need none.
#include <atomic>
#include <climits>

#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

const Library& library() {
  static const auto* library =
      new Library{"cuBLAS",
                  "cublas",
                  {"cuBLAS", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"}},
                  kStatuses,
                  kVersion,
                  "cublasSetStream_v2",
                  "cublasDestroy_v2",
                  {{"PointerMode", 0, 0, CUBLAS_POINTER_MODE_DEVICE},
                   {"AtomicsMode", 0, 0, CUBLAS_ATOMICS_ALLOWED},
                   {"MathMode", 0, 0, 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION - 1},
                   {"SmCountTarget", 0, 0, INT_MAX},
                   {"EmulationStrategy", 0, 0, CUDA_EMULATION_STRATEGY_EAGER},
                   {"EmulationSpecialValuesSupport", 0xffff, 0, 0xffff},
                   {"FixedPointEmulationMantissaControl", 0, 0, CUDA_EMULATION_MANTISSA_CONTROL_FIXED},
                   {"FixedPointEmulationMaxMantissaBitCount", 0, 0, INT_MAX},
                   {"FixedPointEmulationMantissaBitOffset", 0, INT_MIN, INT_MAX},
                   {"FixedPointEmulationMantissaBitCountPointer", 0, INT64_MIN, INT64_MAX}}};
  return *library;
}

std::pair<const char*, const char*> words_for(cublasStatus_t status) {
#define __HEDDLE_STATUS(name, value, text) \
  if (status == value) return std::pair("CUBLAS_STATUS_" #name, text);
#include <heddle/blas_statuses.def>
  return {"<unknown>", "<unknown>"};
}

std::atomic<cublasLogCallback> logger;

/// A vector is a matrix of one row.
void copy_columns(Call& c, int64_t rows) {
  size_t height = c.integer("the count", 0), unit = c.integer("elemSize", 1), width = unit * rows;
  const void* from = c.next().as<void*>();
  size_t from_bytes = unit * c.integer("the source's step", 1);
  void* to = c.next().as<void*>();
  size_t to_bytes = unit * c.integer("the target's step", 1);
  if (height == 1 || (from_bytes == width && to_bytes == width))
    from_bytes = to_bytes = width *= std::exchange(height, 1);
  cudaMemcpyKind kind = c.is_named("Set") ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  if (c.is_named("Async")
          ? cudaMemcpy2DAsync(to, to_bytes, from, from_bytes, width, height, kind, c.next().as<cudaStream_t>())
          : cudaMemcpy2D(to, to_bytes, from, from_bytes, width, height, kind))
    throw Refusal{CUBLAS_STATUS_MAPPING_ERROR};
}

void copy_vector(Call& c) { copy_columns(c, 1); }
void copy_matrix(Call& c) { copy_columns(c, c.integer("rows", 0)); }

void destroy_and_wait(Call& c) {
  destroy_handle(c);
  // Programs rely on this wait. One that has ended in a fault has nothing more to learn from it.
  cudaError_t earlier = cudaPeekAtLastError();
  if (cudaDeviceSynchronize() != cudaSuccess && earlier == cudaSuccess) cudaGetLastError();
}

void get_version(Call& c) { c.give(CUBLAS_VERSION); }
void set_workspace(Call& c) { c.require(c.next().bits % 256 == 0, "a workspace must be aligned to 256 bytes"); }
void set_logger(Call& c) { logger = c.next().as<cublasLogCallback>(); }
void get_logger(Call& c) { c.give(logger.load()); }

}  // namespace

#define __HEDDLE_BLAS(name, version, width, role, routine, ...) \
  HEDDLE_ENTRY(cublasStatus_t, cublas##name##version##width, role, routine, __VA_ARGS__)
#include <heddle/blas_routines.def>

extern "C" {

size_t cublasGetCudartVersion() { return CUDART_VERSION; }

void cublasXerbla(const char* routine, int info) {
  std::printf(" ** On entry to %s parameter number %d had an illegal value\n", routine, info);
}

const char* cublasGetStatusName(cublasStatus_t status) { return words_for(status).first; }
const char* cublasGetStatusString(cublasStatus_t status) { return words_for(status).second; }

}  // extern "C"
}  // namespace heddle::cublas
