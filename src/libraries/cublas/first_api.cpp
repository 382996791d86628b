// The API of cublas.h, on the present one: a hidden handle, letters for options, and a status that is kept.
#include <cublas.h>

#include <atomic>
#include <cctype>
#include <cstring>
#include <mutex>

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

cublasOperation_t operation(char letter) { return option<cublasOperation_t>(letter, "NTC"); }
cublasFillMode_t part(char letter) { return option<cublasFillMode_t>(letter, "LU"); }

template <class Result, class Routine, class... Arguments>
Result result_of(Routine routine, Arguments... arguments) {
  Result result = 0;
  note(routine(handle(), arguments..., &result));
  return result;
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

#define HEDDLE_FIRST_BLAS(P, p, T)                                                                                     \
  int cublasI##p##amax(int n, const T* x, int incx) { return result_of<int>(cublasI##p##amax_v2, n, x, incx); }        \
  int cublasI##p##amin(int n, const T* x, int incx) { return result_of<int>(cublasI##p##amin_v2, n, x, incx); }        \
  T cublas##P##asum(int n, const T* x, int incx) { return result_of<T>(cublas##P##asum_v2, n, x, incx); }              \
  T cublas##P##nrm2(int n, const T* x, int incx) { return result_of<T>(cublas##P##nrm2_v2, n, x, incx); }              \
  T cublas##P##dot(int n, const T* x, int incx, const T* y, int incy) {                                                \
    return result_of<T>(cublas##P##dot_v2, n, x, incx, y, incy);                                                       \
  }                                                                                                                    \
  void cublas##P##axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {                                         \
    note(cublas##P##axpy_v2(handle(), n, &alpha, x, incx, y, incy));                                                   \
  }                                                                                                                    \
  void cublas##P##copy(int n, const T* x, int incx, T* y, int incy) {                                                  \
    note(cublas##P##copy_v2(handle(), n, x, incx, y, incy));                                                           \
  }                                                                                                                    \
  void cublas##P##scal(int n, T alpha, T* x, int incx) { note(cublas##P##scal_v2(handle(), n, &alpha, x, incx)); }     \
  void cublas##P##swap(int n, T* x, int incx, T* y, int incy) {                                                        \
    note(cublas##P##swap_v2(handle(), n, x, incx, y, incy));                                                           \
  }                                                                                                                    \
  void cublas##P##gemv(char trans, int m, int n, T alpha, const T* A, int lda, const T* x, int incx, T beta, T* y,     \
                       int incy) {                                                                                     \
    note(cublas##P##gemv_v2(handle(), operation(trans), m, n, &alpha, A, lda, x, incx, &beta, y, incy));               \
  }                                                                                                                    \
  void cublas##P##ger(int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* A, int lda) {              \
    note(cublas##P##ger_v2(handle(), m, n, &alpha, x, incx, y, incy, A, lda));                                         \
  }                                                                                                                    \
  void cublas##P##gemm(char transa, char transb, int m, int n, int k, T alpha, const T* A, int lda, const T* B,        \
                       int ldb, T beta, T* C, int ldc) {                                                               \
    note(cublas##P##gemm_v2(handle(), operation(transa), operation(transb), m, n, k, &alpha, A, lda, B, ldb, &beta, C, \
                            ldc));                                                                                     \
  }                                                                                                                    \
  void cublas##P##syrk(char uplo, char trans, int n, int k, T alpha, const T* A, int lda, T beta, T* C, int ldc) {     \
    note(cublas##P##syrk_v2(handle(), part(uplo), operation(trans), n, k, &alpha, A, lda, &beta, C, ldc));             \
  }                                                                                                                    \
  void cublas##P##trsm(char side, char uplo, char transa, char diag, int m, int n, T alpha, const T* A, int lda, T* B, \
                       int ldb) {                                                                                      \
    note(cublas##P##trsm_v2(handle(), option<cublasSideMode_t>(side, "LR"), part(uplo), operation(transa),             \
                            option<cublasDiagType_t>(diag, "NU"), m, n, &alpha, A, lda, B, ldb));                      \
  }
HEDDLE_FIRST_BLAS(S, s, float)
HEDDLE_FIRST_BLAS(D, d, double)
