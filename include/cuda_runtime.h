// The runtime API. Every .cu file includes this implicitly; a C or C++ file may include it too.
#pragma once
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __CUDACC__
#include "heddle/device.h"

#include "cuda_device_runtime_api.h"
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#include "heddle/runtime_overloads.h"
#endif

#ifdef __CUDACC__
#include "heddle/texture_fetch.h"
#endif
