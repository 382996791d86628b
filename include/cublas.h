// The first cuBLAS API, with no handles. Link with -lcublas.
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
cublasStatus cublasGetVersion(int* version);
cublasStatus cublasAlloc(int n, int elemSize, void** devicePtr);
cublasStatus cublasFree(void* devicePtr);
cublasStatus cublasSetKernelStream(cudaStream_t stream);

#define __HEDDLE_FIRST_BLAS(Returned, name, ...) Returned cublas##name(__VA_ARGS__);
#include "heddle/blas_first_routines.def"

#ifdef __cplusplus
}
#endif
