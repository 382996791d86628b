// The API of cublas.h, on the present one: a hidden handle, letters for options, and a status that is kept.
#include <cublas.h>

#include <atomic>
#include <cctype>
#include <cstring>
#include <mutex>

#include "support/each_parameter.h"

namespace {

std::mutex mutex;
cublasHandle_t shared_handle = nullptr;
std::atomic<cublasStatus_t> last_error{CUBLAS_STATUS_SUCCESS};

cublasStatus_t note(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) last_error = status;
  return status;
}

/// Programs may leave out `cublasInit`.
cublasHandle_t handle() {
  cublasInit();
  return shared_handle;
}

/// A letter's place in `letters`, or the place after them, which no routine takes.
template <class Option>
Option option(char letter, const char* letters) {
  const char wanted[] = {char(std::toupper(static_cast<unsigned char>(letter))), 0};
  return Option(std::strcspn(letters, wanted));
}

/// What the present API takes as a `Parameter`. A scalar's address lasts for the call.
template <class Parameter, class Argument>
Parameter adapted(Argument& argument) {
  if constexpr (std::is_enum_v<Parameter>) {
    return option<Parameter>(argument, std::is_same_v<Parameter, cublasOperation_t>  ? "NTC"
                                       : std::is_same_v<Parameter, cublasFillMode_t> ? "LU"
                                       : std::is_same_v<Parameter, cublasSideMode_t> ? "LR"
                                                                                     : "NU");
  } else if constexpr (std::is_convertible_v<Argument, Parameter>) {
    return argument;
  } else {
    return &argument;
  }
}

template <class Returned, class... Parameters, class... Arguments>
Returned call(cublasStatus_t (*routine)(cublasHandle_t, Parameters...), Arguments... arguments) {
  if constexpr (!std::is_void_v<Returned>) {
    Returned result{};
    call<void>(routine, arguments..., &result);
    return result;
  } else if constexpr (sizeof...(Arguments) < sizeof...(Parameters)) {
    // trmm, which then worked in place: its last operand is also its result.
    std::tuple given(arguments...);
    call<void>(routine, arguments..., get<sizeof...(Arguments) - 2>(given), get<sizeof...(Arguments) - 1>(given));
  } else {
    note(routine(handle(), adapted<Parameters>(arguments)...));
  }
}

}  // namespace

cublasStatus cublasInit() {
  std::lock_guard lock(mutex);
  return shared_handle ? CUBLAS_STATUS_SUCCESS : note(cublasCreate_v2(&shared_handle));
}

cublasStatus cublasShutdown() {
  std::lock_guard lock(mutex);
  if (shared_handle) cublasDestroy_v2(shared_handle);
  shared_handle = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasGetError() { return last_error.exchange(CUBLAS_STATUS_SUCCESS); }

cublasStatus cublasAlloc(int n, int elemSize, void** devicePtr) {
  if (n <= 0 || elemSize <= 0) return note(CUBLAS_STATUS_INVALID_VALUE);
  return note(cudaMalloc(devicePtr, size_t(n) * elemSize) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS);
}

cublasStatus cublasFree(void* devicePtr) {
  return note(cudaFree(devicePtr) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS);
}

cublasStatus cublasSetKernelStream(cudaStream_t stream) { return note(cublasSetStream_v2(handle(), stream)); }

cublasStatus cublasGetVersion(int* version) { return cublasGetVersion_v2(nullptr, version); }

#define HEDDLE_FIRST_BLAS(Returned, name, count)                       \
  Returned cublas##name(HEDDLE_PARAMETERS(::cublas##name, count)) {    \
    return call<Returned>(cublas##name##_v2, HEDDLE_ARGUMENTS(count)); \
  }
#define __HEDDLE_FIRST_BLAS(Returned, name, ...) HEDDLE_FIRST_BLAS(Returned, name, HEDDLE_COUNT(__VA_ARGS__))
#include <heddle/blas_first_routines.def>
