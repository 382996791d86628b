// cuSOLVER's routines for sparse matrices. Link with -lcusolver -lcusparse.
#pragma once
#define CUSOLVERSP_H_

#include "cublas_v2.h"
#include "cusolver_common.h"
#include "cusparse.h"

typedef struct cusolverSpContext* cusolverSpHandle_t;
typedef struct csrqrInfo* csrqrInfo_t;

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_SOLVER(name, role, routine, ...) cusolverStatus_t cusolverSp##name(__VA_ARGS__);
#include "heddle/solver_sparse_routines.def"
#ifdef __cplusplus
}
#endif
