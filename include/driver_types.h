// The types of the runtime API.
#pragma once
#define __DRIVER_TYPES_H__

#include <limits.h>
#include <stddef.h>

#include "device_types.h"
#include "heddle/home.h"
#include "vector_types.h"

enum cudaError {
#define __HEDDLE_ERROR(name, driver_name, value, text) name = value,
#define __HEDDLE_RUNTIME_ERROR(name, value, text) name = value,
#include "heddle/errors.def"
};
typedef enum cudaError cudaError_t;

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUfunc_st* cudaFunction_t;
typedef struct CUkern_st* cudaKernel_t;
typedef struct CUlib_st* cudaLibrary_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef void (*cudaHostFn_t)(void* userData);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* userData);

#include "heddle/types/device.h"
#include "heddle/types/graph.h"
#include "heddle/types/hardware.h"
#include "heddle/types/launch.h"
#include "heddle/types/library.h"
#include "heddle/types/memory.h"
#include "heddle/types/texture.h"
