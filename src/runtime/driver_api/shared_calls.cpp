// Defines the functions of shared_calls.def.
#include <cudaProfiler.h>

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
static_assert(sizeof(CUmemcpyAttributes) == sizeof(cudaMemcpyAttributes));
static_assert(sizeof(CUDA_MEMCPY3D_BATCH_OP) == sizeof(cudaMemcpy3DBatchOp));
static_assert(sizeof(CUlaunchAttributeValue) == sizeof(cudaLaunchAttributeValue));
static_assert(sizeof(CUDA_RESOURCE_VIEW_DESC) == sizeof(cudaResourceViewDesc));

#define HEDDLE_SAME(name, function, count, needs)                            \
  extern "C" CUresult name(HEDDLE_PARAMETERS(name, count)) {                 \
    return CoreCall(calls::function, Needs::needs)(HEDDLE_ARGUMENTS(count)); \
  }
#include "runtime/driver_api/shared_calls.def"

}  // namespace heddle::runtime
