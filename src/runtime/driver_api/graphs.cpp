// The driver API: the calls on graphs whose parameters differ from the runtime's.
#include "runtime/driver_api/driver_call.h"

namespace heddle::runtime {
namespace {

/// Calls `function` with the runtime's form of `params` after `leading`.
template <class Function, class... Leading>
CUresult with_kernel(Function function, const CUDA_KERNEL_NODE_PARAMS* params, Leading... leading) {
  if (!params) return CUDA_ERROR_INVALID_VALUE;
  const CUDA_KERNEL_NODE_PARAMS& p = *params;
  cudaKernelNodeParams launch{p.func ? static_cast<void*>(p.func) : p.kern,
                              {p.gridDimX, p.gridDimY, p.gridDimZ},
                              {p.blockDimX, p.blockDimY, p.blockDimZ},
                              p.sharedMemBytes,
                              p.kernelParams,
                              p.extra};
  return as_runtime(function, leading..., &launch);
}

/// The runtime's nodes count x in texels where an array takes part.
Status count_in_texels(Call& call, cudaMemcpy3DParms& copy) {
  size_t texel = 1;
  for (auto [handle, x] : {std::pair(copy.srcArray, &copy.srcPos.x), std::pair(copy.dstArray, &copy.dstPos.x)}) {
    if (!handle) continue;
    HEDDLE_ASSIGN(auto array, call.runtime.arrays.find(handle));
    texel = backend::texel_bytes(array->shape.format);
    HEDDLE_TRY(require(*x % texel == 0 && copy.extent.width % texel == 0));
    *x /= texel;
  }
  copy.extent.width /= texel;
  return {};
}

CUresult convert_copy(const CUDA_MEMCPY3D* params, cudaMemcpy3DParms& copy) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(copy, runtime_copy(params));
    return count_in_texels(call, copy);
  });
}

template <class Function, class... Leading>
CUresult with_copy(Function function, const CUDA_MEMCPY3D* params, Leading... leading) {
  cudaMemcpy3DParms copy{};
  CUresult result = convert_copy(params, copy);
  return result ? result : as_runtime(function, leading..., &copy);
}

/// Only kernels and copies are laid out differently in the two APIs, and other nodes may have results.
template <class Function, class... Leading>
CUresult with_node(Function function, CUgraphNodeParams* params, Leading... leading) {
  if (!params) return CUDA_ERROR_INVALID_VALUE;
  auto node = std::bit_cast<cudaGraphNodeParams>(*params);
  if (params->type == CU_GRAPH_NODE_TYPE_KERNEL) {
    if (!params->kernel.func) node.kernel.func = params->kernel.kern;
  } else if (params->type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    node.memcpy = {};
    if (CUresult result = convert_copy(&params->memcpy.copyParams, node.memcpy.copyParams)) return result;
  } else {
    return as_runtime(function, leading..., params);
  }
  return as_runtime(function, leading..., &node);
}

}  // namespace

extern "C" {

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* edgeData, size_t count, CUgraphNodeParams* params) {
  return with_node(cudaGraphAddNode, params, node, graph, dependencies, edgeData, count);
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* params) {
  return with_node(cudaGraphNodeSetParams, params, node);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams* params) {
  return with_node(cudaGraphExecNodeSetParams, params, exec, node);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext,
                                        unsigned defaultValue, unsigned flags) {
  return as_runtime(cudaGraphConditionalHandleCreate, handle, graph, defaultValue, flags);
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* params) {
  return with_kernel(cudaGraphAddKernelNode, params, node, graph, dependencies, count);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return with_kernel(cudaGraphKernelNodeSetParams, params, node);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return with_kernel(cudaGraphExecKernelNodeSetParams, params, exec, node);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  cudaKernelNodeParams launch{};
  CUfunction function = nullptr;
  CUresult result = params ? as_runtime(cudaGraphKernelNodeGetParams, node, &launch) : CUDA_ERROR_INVALID_VALUE;
  if (!result) result = as_runtime(cudaGetFuncBySymbol, &function, launch.func);
  if (result) return result;
  const dim3 &grid = launch.gridDim, &block = launch.blockDim;
  *params = {function, grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.sharedMemBytes, launch.kernelParams};
  return CUDA_SUCCESS;
}

// A node runs in the context of the stream that its graph is launched in, so these need not be told one.
CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMCPY3D* params, CUcontext) {
  return with_copy(cudaGraphAddMemcpyNode, params, node, graph, dependencies, count);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* params) {
  return with_copy(cudaGraphMemcpyNodeSetParams, params, node);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D* params, CUcontext) {
  return with_copy(cudaGraphExecMemcpyNodeSetParams, params, exec, node);
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* params, CUcontext) {
  return as_runtime(cudaGraphAddMemsetNode, node, graph, dependencies, count, params);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* params,
                                        CUcontext) {
  return as_runtime(cudaGraphExecMemsetNodeSetParams, exec, node, params);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS* params) {
  if (!params) return CUDA_ERROR_INVALID_VALUE;
  CUresult result =
      cuGraphInstantiateWithFlags(exec, graph, params->flags & ~cuuint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD});
  params->hErrNode_out = nullptr;
  params->result_out = result ? CUDA_GRAPH_INSTANTIATE_ERROR : CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return result;
}

}  // extern "C"
}  // namespace heddle::runtime
