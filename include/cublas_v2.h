// cuBLAS. Link with -lcublas.
#pragma once
#define CUBLAS_V2_H_

#include "cublas_api.h"

// A routine that the first cuBLAS also had is in the library under a name that ends in _v2.
#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_BLAS(name, ...)
#define __HEDDLE_BLAS_V2(name, ...) cublasStatus_t cublas##name(__VA_ARGS__) __asm__("cublas" #name "_v2");
#include "heddle/blas_routines.def"
#ifdef __cplusplus
}
#endif
