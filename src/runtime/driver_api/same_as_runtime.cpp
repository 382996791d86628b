// Defines the functions of same_as_runtime.def.
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>

#include "runtime/driver_api/driver_call.h"
#include "support/each_parameter.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace heddle::runtime {

// Structures that pass from one API to the other by pointer.
static_assert(sizeof(CUmemPoolProps) == sizeof(cudaMemPoolProps));
static_assert(sizeof(CUmemAccessDesc) == sizeof(cudaMemAccessDesc));
static_assert(sizeof(CUDA_MEMSET_NODE_PARAMS) == sizeof(cudaMemsetParams));
static_assert(sizeof(CUDA_MEM_ALLOC_NODE_PARAMS) == sizeof(cudaMemAllocNodeParams));
static_assert(sizeof(CUgraphExecUpdateResultInfo) == sizeof(cudaGraphExecUpdateResultInfo));

#define HEDDLE_SAME(name, function, count, needs)                       \
  extern "C" CUresult name(HEDDLE_PARAMETERS(name, count)) {            \
    return as_runtime<Needs::needs>(function, HEDDLE_ARGUMENTS(count)); \
  }
#include "runtime/driver_api/same_as_runtime.def"

extern "C" {
CUresult cuCtxSynchronize() { return as_runtime(cudaDeviceSynchronize); }
CUresult cuCtxResetPersistingL2Cache() { return as_runtime(cudaCtxResetPersistingL2Cache); }
CUresult cuProfilerStart() { return as_runtime(cudaProfilerStart); }
CUresult cuProfilerStop() { return as_runtime(cudaProfilerStop); }
}

}  // namespace heddle::runtime
