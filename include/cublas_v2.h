// cuBLAS. Link with -lcublas.
#pragma once
#define CUBLAS_V2_H_

#include "cublas_api.h"

// A routine that the first cuBLAS also had is in the library under a name that ends in _v2.
#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_ALIAS(name, width, ...)
#define __HEDDLE_ALIAS_v2(name, width, ...) \
  cublasStatus_t cublas##name##width(__VA_ARGS__) __asm__("cublas" #name "_v2" #width);
#define __HEDDLE_BLAS(name, version, width, role, routine, ...) __HEDDLE_ALIAS##version(name, width, __VA_ARGS__)
#include "heddle/blas_routines.def"
#undef __HEDDLE_ALIAS
#undef __HEDDLE_ALIAS_v2
#ifdef __cplusplus
}
#endif
