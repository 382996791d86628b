// The first cuBLAS API, with no handles, for its commonest routines. Link with -lcublas.
#pragma once
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h declare the same names; include only cublas_v2.h"
#endif

#include "cublas_api.h"
#include "cuda_runtime.h"

typedef cublasStatus_t cublasStatus;

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus cublasInit(void);
cublasStatus cublasShutdown(void);
cublasStatus cublasGetError(void);
cublasStatus cublasAlloc(int n, int elemSize, void** devicePtr);
cublasStatus cublasFree(void* devicePtr);
cublasStatus cublasSetKernelStream(cudaStream_t stream);

#define __HEDDLE_FIRST_BLAS(P, p, T)                                                                                   \
  int cublasI##p##amax(int n, const T* x, int incx);                                                                   \
  int cublasI##p##amin(int n, const T* x, int incx);                                                                   \
  T cublas##P##asum(int n, const T* x, int incx);                                                                      \
  T cublas##P##nrm2(int n, const T* x, int incx);                                                                      \
  T cublas##P##dot(int n, const T* x, int incx, const T* y, int incy);                                                 \
  void cublas##P##axpy(int n, T alpha, const T* x, int incx, T* y, int incy);                                          \
  void cublas##P##copy(int n, const T* x, int incx, T* y, int incy);                                                   \
  void cublas##P##scal(int n, T alpha, T* x, int incx);                                                                \
  void cublas##P##swap(int n, T* x, int incx, T* y, int incy);                                                         \
  void cublas##P##gemv(char trans, int m, int n, T alpha, const T* A, int lda, const T* x, int incx, T beta, T* y,     \
                       int incy);                                                                                      \
  void cublas##P##ger(int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* A, int lda);               \
  void cublas##P##gemm(char transa, char transb, int m, int n, int k, T alpha, const T* A, int lda, const T* B,        \
                       int ldb, T beta, T* C, int ldc);                                                                \
  void cublas##P##syrk(char uplo, char trans, int n, int k, T alpha, const T* A, int lda, T beta, T* C, int ldc);      \
  void cublas##P##trsm(char side, char uplo, char transa, char diag, int m, int n, T alpha, const T* A, int lda, T* B, \
                       int ldb);
__HEDDLE_FIRST_BLAS(S, s, float)
__HEDDLE_FIRST_BLAS(D, d, double)
#undef __HEDDLE_FIRST_BLAS

#ifdef __cplusplus
}
#endif
