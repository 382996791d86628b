// NVBLAS: the products of matrices, with Fortran's names and host memory. -lnvblas gives OpenBLAS's, on any device.
#pragma once
#define NVBLAS_H_

#include "cuComplex.h"

#define __HEDDLE_A(T) const T *alpha, const T *a, const int *lda
#define __HEDDLE_INTO_C(T, Beta) const Beta *beta, T *c, const int *ldc
#define __HEDDLE_SYMMETRIC(name, T, Scale)                                                                        \
  void name##mm_(const char* side, const char* uplo, const int* m, const int* n, __HEDDLE_A(T), const T* b,       \
                 const int* ldb, __HEDDLE_INTO_C(T, T));                                                          \
  void name##rk_(const char* uplo, const char* trans, const int* n, const int* k, const Scale* alpha, const T* a, \
                 const int* lda, __HEDDLE_INTO_C(T, Scale));                                                      \
  void name##r2k_(const char* uplo, const char* trans, const int* n, const int* k, __HEDDLE_A(T), const T* b,     \
                  const int* ldb, __HEDDLE_INTO_C(T, Scale));
#define __HEDDLE_TRIANGULAR(name, T)                                                                              \
  void name(const char* side, const char* uplo, const char* transa, const char* diag, const int* m, const int* n, \
            __HEDDLE_A(T), T* b, const int* ldb);
#define __HEDDLE_PRECISION(p, T)                                                                                 \
  void p##gemm_(const char* transa, const char* transb, const int* m, const int* n, const int* k, __HEDDLE_A(T), \
                const T* b, const int* ldb, __HEDDLE_INTO_C(T, T));                                              \
  __HEDDLE_SYMMETRIC(p##sy, T, T) __HEDDLE_TRIANGULAR(p##trsm_, T) __HEDDLE_TRIANGULAR(p##trmm_, T)

#ifdef __cplusplus
extern "C" {
#endif
__HEDDLE_PRECISION(s, float)
__HEDDLE_PRECISION(d, double)
__HEDDLE_PRECISION(c, cuComplex)
__HEDDLE_PRECISION(z, cuDoubleComplex)
__HEDDLE_SYMMETRIC(che, cuComplex, float)
__HEDDLE_SYMMETRIC(zhe, cuDoubleComplex, double)
#ifdef __cplusplus
}
#endif

#undef __HEDDLE_A
#undef __HEDDLE_INTO_C
#undef __HEDDLE_SYMMETRIC
#undef __HEDDLE_TRIANGULAR
#undef __HEDDLE_PRECISION
