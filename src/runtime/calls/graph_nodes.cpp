// The calls that make, change and describe a node of one type.
#include "runtime/calls/calls.h"
#include "runtime/graph_exec.h"
#include "runtime/graph_operations.h"
#include "runtime/transfer.h"

namespace heddle::runtime::calls {

Status GraphAddEmptyNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                         size_t count) {
  return add_operation(call, node, graph, dependencies, count, Operation());
}

Status GraphAddKernelNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaKernelNodeParams* params) {
  return add_operation(call, node, graph, dependencies, count, kernel_operation(call, params));
}

Status GraphAddMemcpyNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaMemcpy3DParms* params) {
  return add_operation(call, node, graph, dependencies, count, copy_operation(call, params));
}

Status GraphAddMemcpyNode1D(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, void* dst, const void* src, size_t bytes, cudaMemcpyKind kind) {
  return add_operation(call, node, graph, dependencies, count, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphAddMemcpyNodeToSymbol(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, size_t count, const void* symbol,
                                  const void* src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add_operation(call, node, graph, dependencies, count,
                       copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphAddMemcpyNodeFromSymbol(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, size_t count, void* dst, const void* symbol,
                                    size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add_operation(call, node, graph, dependencies, count,
                       copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphAddMemsetNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaMemsetParams* params) {
  return add_operation(call, node, graph, dependencies, count, fill_operation(call, params));
}

Status GraphAddHostNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                        size_t count, const cudaHostNodeParams* params) {
  return add_operation(call, node, graph, dependencies, count, host_operation(params));
}

Status GraphAddChildGraphNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                              size_t count, cudaGraph_t child) {
  return add_operation(call, node, graph, dependencies, count, child_operation(call, child));
}

Status GraphAddEventRecordNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                               const cudaGraphNode_t* dependencies, size_t count, cudaEvent_t event) {
  return add_operation(call, node, graph, dependencies, count, event_operation<RecordEvent>(call, event));
}

Status GraphAddEventWaitNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             size_t count, cudaEvent_t event) {
  return add_operation(call, node, graph, dependencies, count, event_operation<WaitForEvent>(call, event));
}

Status GraphAddMemAllocNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, cudaMemAllocNodeParams* params) {
  return add_operation(call, node, graph, dependencies, count, allocation_operation(call, params));
}

Status GraphAddMemFreeNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                           size_t count, void* devPtr) {
  return add_operation(call, node, graph, dependencies, count, as_operation(free_for_graph(call, address_of(devPtr))));
}

Status GraphKernelNodeSetParams(Call& call, cudaGraphNode_t node, const cudaKernelNodeParams* params) {
  return set_operation(call, node, kernel_operation(call, params));
}

Status GraphExecKernelNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaKernelNodeParams* params) {
  return set_operation(call, exec, node, kernel_operation(call, params));
}

Status GraphMemcpyNodeSetParams(Call& call, cudaGraphNode_t node, const cudaMemcpy3DParms* params) {
  return set_operation(call, node, copy_operation(call, params));
}

Status GraphExecMemcpyNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaMemcpy3DParms* params) {
  return set_operation(call, exec, node, copy_operation(call, params));
}

Status GraphMemcpyNodeSetParams1D(Call& call, cudaGraphNode_t node, void* dst, const void* src, size_t bytes,
                                  cudaMemcpyKind kind) {
  return set_operation(call, node, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphExecMemcpyNodeSetParams1D(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                      const void* src, size_t bytes, cudaMemcpyKind kind) {
  return set_operation(call, exec, node, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphMemcpyNodeSetParamsToSymbol(Call& call, cudaGraphNode_t node, const void* symbol, const void* src,
                                        size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set_operation(call, node, copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphExecMemcpyNodeSetParamsToSymbol(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, const void* symbol,
                                            const void* src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set_operation(call, exec, node,
                       copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphMemcpyNodeSetParamsFromSymbol(Call& call, cudaGraphNode_t node, void* dst, const void* symbol, size_t bytes,
                                          size_t offset, cudaMemcpyKind kind) {
  return set_operation(call, node, copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphExecMemcpyNodeSetParamsFromSymbol(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                              const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set_operation(call, exec, node,
                       copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphMemsetNodeSetParams(Call& call, cudaGraphNode_t node, const cudaMemsetParams* params) {
  return set_operation(call, node, fill_operation(call, params));
}

Status GraphExecMemsetNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaMemsetParams* params) {
  return set_operation(call, exec, node, fill_operation(call, params));
}

Status GraphHostNodeSetParams(Call& call, cudaGraphNode_t node, const cudaHostNodeParams* params) {
  return set_operation(call, node, host_operation(params));
}

Status GraphExecHostNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                  const cudaHostNodeParams* params) {
  return set_operation(call, exec, node, host_operation(params));
}

Status GraphEventRecordNodeSetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t event) {
  return set_operation(call, node, event_operation<RecordEvent>(call, event));
}

Status GraphExecEventRecordNodeSetEvent(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return set_operation(call, exec, node, event_operation<RecordEvent>(call, event));
}

Status GraphEventWaitNodeSetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t event) {
  return set_operation(call, node, event_operation<WaitForEvent>(call, event));
}

Status GraphExecEventWaitNodeSetEvent(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return set_operation(call, exec, node, event_operation<WaitForEvent>(call, event));
}

Status GraphExecChildGraphNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
  return set_operation(call, exec, node, child_operation(call, child));
}

Status GraphKernelNodeGetParams(Call& call, cudaGraphNode_t node, cudaKernelNodeParams* params) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  return store(params, describe_launch(call, *found));
}

Status GraphMemcpyNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemcpy3DParms* params) {
  HEDDLE_ASSIGN(const auto* copy, content_of<backend::Copy>(call, node));
  return store(params, describe(*copy));
}

Status GraphMemsetNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemsetParams* params) {
  HEDDLE_ASSIGN(const auto* fill, content_of<backend::Fill>(call, node));
  return store(params, cudaMemsetParams{pointer_to(fill->to.address), fill->to.pitch, fill->value, fill->element_bytes,
                                        fill->extent.width, fill->extent.height});
}

Status GraphHostNodeGetParams(Call& call, cudaGraphNode_t node, cudaHostNodeParams* params) {
  HEDDLE_ASSIGN(const auto* host, content_of<backend::HostCall>(call, node));
  return store(params, cudaHostNodeParams{host->function, host->data});
}

Status GraphChildGraphNodeGetGraph(Call& call, cudaGraphNode_t node, cudaGraph_t* graph) {
  HEDDLE_ASSIGN(const auto* child, content_of<ChildGraph>(call, node));
  return store(graph, child->graph.get());
}

Status GraphEventRecordNodeGetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t* event) {
  HEDDLE_ASSIGN(const auto* record, content_of<RecordEvent>(call, node));
  return store(event, record->event.get());
}

Status GraphEventWaitNodeGetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t* event) {
  HEDDLE_ASSIGN(const auto* wait, content_of<WaitForEvent>(call, node));
  return store(event, wait->event.get());
}

Status GraphMemAllocNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemAllocNodeParams* params) {
  HEDDLE_ASSIGN(const auto* allocation, content_of<AllocateMemory>(call, node));
  const GraphMemory& memory = *allocation->memory;
  cudaMemPoolProps pool{
      cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, memory.context.device.ordinal}};
  return store(params, cudaMemAllocNodeParams{pool, nullptr, 0, memory.bytes, pointer_to(memory.address)});
}

Status GraphMemFreeNodeGetParams(Call& call, cudaGraphNode_t node, void* devPtr) {
  HEDDLE_ASSIGN(const auto* freed, content_of<FreeMemory>(call, node));
  return store(static_cast<void**>(devPtr), freed->address);
}

}  // namespace heddle::runtime::calls
