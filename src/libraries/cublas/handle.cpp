// Handles and their settings, and the copies that need none.
#include <cuda_runtime_api.h>

#include "libraries/cublas/routine.h"

namespace heddle::cublas {

const libraries::NvidiaLibrary& nvidia_cublas() {
  static const auto* library =
      new libraries::NvidiaLibrary("cuBLAS", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"});
  return *library;
}

/// Lives as long as any graph that captured a call.
class NvidiaHandle {
 public:
  NvidiaHandle() = default;
  NvidiaHandle(const NvidiaHandle&) = delete;
  ~NvidiaHandle() {
    if (handle_) call("cublasDestroy_v2", handle_);
  }

  int create() { return call("cublasCreate_v2", &handle_); }

  int use(void* stream, const Modes& modes, const std::function<int(void*)>& issue) {
    std::lock_guard lock(mutex_);
    int status = call("cublasSetStream_v2", handle_, stream);
    if (!status) status = call("cublasSetPointerMode_v2", handle_, modes.pointers);
    if (!status) status = call("cublasSetAtomicsMode", handle_, modes.atomics);
    if (!status) status = call("cublasSetMathMode", handle_, modes.math);
    return status ? status : issue(handle_);
  }

 private:
  template <class... Arguments>
  static int call(const char* symbol, Arguments... arguments) {
    return nvidia_cublas().call(symbol, CUBLAS_STATUS_NOT_SUPPORTED, arguments...);
  }

  std::mutex mutex_;
  void* handle_ = nullptr;
};

cublasStatus_t hand_over(const cublasContext& handle, std::function<int(void*)> issue) {
  return cublasStatus_t(libraries::submit_to_gpu(
      handle.stream, CUBLAS_STATUS_EXECUTION_FAILED,
      [handle, issue = std::move(issue)](void* stream) { return handle.nvidia->use(stream, handle.modes, issue); }));
}

cublasStatus_t wait_for_stream(const cublasContext& handle) {
  return cudaStreamSynchronize(handle.stream) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

Call& Call::refuse(cublasStatus_t status, const std::string& reason) {
  if (status_ != CUBLAS_STATUS_SUCCESS) return *this;
  libraries::hint(std::string(name_) + " was refused: " + reason);
  status_ = status;
  return *this;
}

Call& Call::at_least(const char* parameter, int64_t value, int64_t least) {
  if (value >= least) return *this;
  return refuse(CUBLAS_STATUS_INVALID_VALUE, "`" + std::string(parameter) + "` is " + std::to_string(value) +
                                                 ", and must be at least " + std::to_string(least));
}

Call& Call::step(const char* parameter, int value) {
  return value ? *this : refuse(CUBLAS_STATUS_INVALID_VALUE, "`" + std::string(parameter) + "` must not be 0");
}

Call& Call::option(const char* kind, unsigned value, unsigned last) {
  if (value <= last) return *this;
  return refuse(CUBLAS_STATUS_INVALID_VALUE, std::to_string(value) + " is no " + kind + " that it takes");
}

cublasStatus_t Call::submit(std::function<void(Cpu&)> work) {
  if (status_ != CUBLAS_STATUS_SUCCESS) return status_;
  cudaError_t error = libraries::submit_to_cpu(name_, handle_.stream, [work = std::move(work)](Cpu& cpu) {
    limit_openblas_threads(cpu.worker_count());
    work(cpu);
  });
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

namespace {

template <class T>
cublasStatus_t set(cublasHandle_t handle, T Modes::* mode, T value, bool is_valid) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_valid) return CUBLAS_STATUS_INVALID_VALUE;
  handle->modes.*mode = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t give(T* out, T value) {
  if (!out) return CUBLAS_STATUS_INVALID_VALUE;
  *out = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t get(cublasHandle_t handle, T Modes::* mode, T* out) {
  return handle ? give(out, handle->modes.*mode) : CUBLAS_STATUS_NOT_INITIALIZED;
}

/// With no `stream`, it waits. A vector is a matrix of one row.
cublasStatus_t copy_matrix(int rows, int columns, int element_bytes, const void* from, int from_pitch, void* to,
                           int to_pitch, cudaMemcpyKind kind, const cudaStream_t* stream) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from_pitch <= 0 || to_pitch <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  size_t unit = element_bytes;
  size_t width = unit * rows, height = columns, from_bytes = unit * from_pitch, to_bytes = unit * to_pitch;
  if (height == 1 || (from_bytes == width && to_bytes == width))
    from_bytes = to_bytes = width *= std::exchange(height, 1);
  cudaError_t error = stream ? cudaMemcpy2DAsync(to, to_bytes, from, from_bytes, width, height, kind, *stream)
                             : cudaMemcpy2D(to, to_bytes, from, from_bytes, width, height, kind);
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  *handle = nullptr;
  bool is_gpu = false;
  if (__heddleEnterDevice(&is_gpu) != cudaSuccess || !(is_gpu ? nvidia_cublas().is_present() : load_openblas()))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  auto created = std::make_unique<cublasContext>();
  if (is_gpu) {
    created->nvidia = std::make_shared<NvidiaHandle>();
    if (int status = created->nvidia->create()) return cublasStatus_t(status);
  }
  return give(handle, created.release());
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  delete handle;
  // Programs rely on this wait. One that has ended in a fault has nothing more to learn from it.
  cudaError_t earlier = cudaPeekAtLastError();
  if (cudaDeviceSynchronize() != cudaSuccess && earlier == cudaSuccess) cudaGetLastError();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t, int* version) { return give(version, CUBLAS_VERSION); }

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  constexpr int kParts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  return unsigned(type) <= PATCH_LEVEL ? give(value, kParts[type]) : CUBLAS_STATUS_INVALID_VALUE;
}

const char* cublasGetStatusName(cublasStatus_t status) {
  switch (status) {
#define __HEDDLE_STATUS(name, value, text) \
  case value: return "CUBLAS_STATUS_" #name;
#include <heddle/blas_statuses.def>
  }
  return "<unknown>";
}

const char* cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
#define __HEDDLE_STATUS(name, value, text) \
  case value: return text;
#include <heddle/blas_statuses.def>  // NOLINT(readability-duplicate-include)
  }
  return "<unknown>";
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return handle ? give(&handle->stream, stream) : CUBLAS_STATUS_NOT_INITIALIZED;
}
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return handle ? give(stream, handle->stream) : CUBLAS_STATUS_NOT_INITIALIZED;
}
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set(handle, &Modes::pointers, mode, unsigned(mode) <= CUBLAS_POINTER_MODE_DEVICE);
}
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return get(handle, &Modes::pointers, mode);
}
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return set(handle, &Modes::atomics, mode, unsigned(mode) <= CUBLAS_ATOMICS_ALLOWED);
}
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return get(handle, &Modes::atomics, mode);
}
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return set(handle, &Modes::math, mode, unsigned(mode) < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) { return get(handle, &Modes::math, mode); }

// The library finds its own working memory on either back end.
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t) {
  constexpr uintptr_t kAlignment = 256;
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  return reinterpret_cast<uintptr_t>(workspace) % kAlignment ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

#define HEDDLE_COPIES(verb, kind)                                                                                   \
  cublasStatus_t cublas##verb##Vector(int n, int bytes, const void* x, int incx, void* y, int incy) {               \
    return copy_matrix(1, n, bytes, x, incx, y, incy, kind, nullptr);                                               \
  }                                                                                                                 \
  cublasStatus_t cublas##verb##VectorAsync(int n, int bytes, const void* x, int incx, void* y, int incy,            \
                                           cudaStream_t stream) {                                                   \
    return copy_matrix(1, n, bytes, x, incx, y, incy, kind, &stream);                                               \
  }                                                                                                                 \
  cublasStatus_t cublas##verb##Matrix(int rows, int cols, int bytes, const void* A, int lda, void* B, int ldb) {    \
    return copy_matrix(rows, cols, bytes, A, lda, B, ldb, kind, nullptr);                                           \
  }                                                                                                                 \
  cublasStatus_t cublas##verb##MatrixAsync(int rows, int cols, int bytes, const void* A, int lda, void* B, int ldb, \
                                           cudaStream_t stream) {                                                   \
    return copy_matrix(rows, cols, bytes, A, lda, B, ldb, kind, &stream);                                           \
  }
HEDDLE_COPIES(Set, cudaMemcpyHostToDevice)
HEDDLE_COPIES(Get, cudaMemcpyDeviceToHost)

}  // extern "C"
}  // namespace heddle::cublas
