// cuSOLVER's routines for dense matrices. Link with -lcusolver.
#pragma once
#define CUSOLVERDN_H_

#include <stdio.h>

#include "cublas_v2.h"
#include "cusolver_common.h"

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct cusolverDnIRSParams* cusolverDnIRSParams_t;
typedef struct cusolverDnIRSInfos* cusolverDnIRSInfos_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;
typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF, CUSOLVERDN_SYEVBATCHED } cusolverDnFunction_t;
typedef void (*cusolverDnLoggerCallback_t)(int level, const char* function, const char* message);

#ifdef __cplusplus
extern "C" {
#endif
cusolverStatus_t cusolverDnLoggerForceDisable(void);
#define __HEDDLE_SOLVER(name, role, routine, ...) cusolverStatus_t cusolverDn##name(__VA_ARGS__);
#include "heddle/solver_routines.def"
#ifdef __cplusplus
}
#endif
