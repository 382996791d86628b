// The driver API: the calls on graphs whose parameters differ from those in calls/.
#include "backend/driver_formats.h"
#include "runtime/driver_api/driver_call.h"
#include "runtime/graph_operations.h"

namespace heddle::runtime {
namespace {

Result<cudaKernelNodeParams> runtime_launch(const CUDA_KERNEL_NODE_PARAMS* params) {
  HEDDLE_TRY(require(params));
  const CUDA_KERNEL_NODE_PARAMS& p = *params;
  return cudaKernelNodeParams{p.func ? static_cast<void*>(p.func) : p.kern,
                              {p.gridDimX, p.gridDimY, p.gridDimZ},
                              {p.blockDimX, p.blockDimY, p.blockDimZ},
                              p.sharedMemBytes,
                              p.kernelParams,
                              p.extra};
}

/// Calls `function` with the runtime's form of `params` after `leading`.
template <class Function, class... Leading>
Status with_kernel(Call& call, Function function, const CUDA_KERNEL_NODE_PARAMS* params, Leading... leading) {
  HEDDLE_ASSIGN(cudaKernelNodeParams launch, runtime_launch(params));
  return call_with(function, call, leading..., &launch);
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

Status convert_copy(Call& call, const CUDA_MEMCPY3D* params, cudaMemcpy3DParms& copy) {
  HEDDLE_ASSIGN(copy, runtime_copy(params));
  return count_in_texels(call, copy);
}

template <class Function, class... Leading>
Status with_copy(Call& call, Function function, const CUDA_MEMCPY3D* params, Leading... leading) {
  cudaMemcpy3DParms copy{};
  HEDDLE_TRY(convert_copy(call, params, copy));
  return call_with(function, call, leading..., &copy);
}

bool holds_values(const CUgraphNodeParams* params) { return params && params->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP; }

/// Only kernels and copies are laid out differently in the two APIs, and other nodes may have results.
template <class Function, class... Leading>
Status with_node(Call& call, Function function, CUgraphNodeParams* params, Leading... leading) {
  HEDDLE_TRY(require(params));
  auto node = std::bit_cast<cudaGraphNodeParams>(*params);
  if (params->type == CU_GRAPH_NODE_TYPE_KERNEL) {
    if (!params->kernel.func) node.kernel.func = params->kernel.kern;
  } else if (params->type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    node.memcpy = {};
    HEDDLE_TRY(convert_copy(call, &params->memcpy.copyParams, node.memcpy.copyParams));
  } else {
    return call_with(function, call, leading..., params);
  }
  return call_with(function, call, leading..., &node);
}

}  // namespace

extern "C" {

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* edgeData, size_t count, CUgraphNodeParams* params) {
  if (holds_values(params)) return cuGraphAddBatchMemOpNode(node, graph, dependencies, count, &params->memOp);
  return in_context([&](Call& call) {
    return with_node(call, calls::GraphAddNode, params, node, graph, dependencies, edgeData, count);
  });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* params) {
  if (holds_values(params)) return cuGraphBatchMemOpNodeSetParams(node, &params->memOp);
  return in_context([&](Call& call) { return with_node(call, calls::GraphNodeSetParams, params, node); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams* params) {
  if (holds_values(params)) return cuGraphExecBatchMemOpNodeSetParams(exec, node, &params->memOp);
  return in_context([&](Call& call) { return with_node(call, calls::GraphExecNodeSetParams, params, exec, node); });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext,
                                        unsigned defaultValue, unsigned flags) {
  return CoreCall(calls::GraphConditionalHandleCreate)(handle, graph, defaultValue, flags);
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context([&](Call& call) {
    return with_kernel(call, calls::GraphAddKernelNode, params, node, graph, dependencies, count);
  });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context([&](Call& call) { return with_kernel(call, calls::GraphKernelNodeSetParams, params, node); });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context(
      [&](Call& call) { return with_kernel(call, calls::GraphExecKernelNodeSetParams, params, exec, node); });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context([&](Call& call) {
    cudaKernelNodeParams launch{};
    CUfunction function = nullptr;
    HEDDLE_TRY(calls::GraphKernelNodeGetParams(call, node, &launch));
    HEDDLE_TRY(calls::GetFuncBySymbol(call, &function, launch.func));
    const dim3 &grid = launch.gridDim, &block = launch.blockDim;
    return store(params, CUDA_KERNEL_NODE_PARAMS{function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                                 launch.sharedMemBytes, launch.kernelParams});
  });
}

// A node runs in the context of the stream that its graph is launched in, so these need not be told one.
CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMCPY3D* params, CUcontext) {
  return in_context(
      [&](Call& call) { return with_copy(call, calls::GraphAddMemcpyNode, params, node, graph, dependencies, count); });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* params) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(const auto* copy, content_of<backend::Copy>(call, node));
    auto handle_of = [](const backend::CopyEnd& end) { return reinterpret_cast<CUarray>(end.array.get()); };
    return store(params, backend::driver_copy(*copy, handle_of(copy->to), handle_of(copy->from), CU_MEMORYTYPE_DEVICE));
  });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* params) {
  return in_context([&](Call& call) { return with_copy(call, calls::GraphMemcpyNodeSetParams, params, node); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D* params, CUcontext) {
  return in_context(
      [&](Call& call) { return with_copy(call, calls::GraphExecMemcpyNodeSetParams, params, exec, node); });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* params, CUcontext) {
  return CoreCall(calls::GraphAddMemsetNode)(node, graph, dependencies, count, params);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* params,
                                        CUcontext) {
  return CoreCall(calls::GraphExecMemsetNodeSetParams)(exec, node, params);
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
