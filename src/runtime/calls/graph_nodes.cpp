// The calls that make, change and describe a node of one type.
#include "runtime/calls/calls.h"
#include "runtime/graph_exec.h"
#include "runtime/graph_operations.h"
#include "runtime/transfer.h"

namespace heddle::runtime::calls {
namespace {

Status add(Call& call, cudaGraphNode_t* out, cudaGraph_t handle, const cudaGraphNode_t* dependencies, size_t count,
           Result<Operation> operation) {
  HEDDLE_TRY(operation.status());
  HEDDLE_TRY(require(out));
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  HEDDLE_ASSIGN(auto nodes, find_nodes(call, *graph, dependencies, count));
  return store(out, add_node(call, *graph, std::move(*operation), std::move(nodes)));
}

Status set(Call& call, cudaGraphNode_t handle, Result<Operation> operation) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(operation.status());
  HEDDLE_ASSIGN(Operation fitted, fit_to(*node, std::move(*operation)));
  return store(&node->operation, std::move(fitted));
}

Status set(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle, Result<Operation> operation) {
  HEDDLE_ASSIGN(Node * node, find_exec_node(call, exec, handle));
  HEDDLE_TRY(operation.status());
  HEDDLE_ASSIGN(Operation fitted, fit_to(*node, std::move(*operation)));
  if (!can_update(node->operation, fitted))
    return refuse(cudaErrorInvalidValue, std::string("a GPU cannot make this change to a ") + type_label(node->type()) +
                                             " node of an executable graph; instantiate the graph again");
  HEDDLE_TRY(will_change(call, exec));
  return store(&node->operation, std::move(fitted));
}

/// What a node does, if it is of this type.
template <class T>
Result<T*> content(Call& call, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(require(node->get_if<T>()));
  return node->get_if<T>();
}

}  // namespace

Status GraphAddEmptyNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                         size_t count) {
  return add(call, node, graph, dependencies, count, Operation());
}

Status GraphAddKernelNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaKernelNodeParams* params) {
  return add(call, node, graph, dependencies, count, kernel_operation(call, params));
}

Status GraphAddMemcpyNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaMemcpy3DParms* params) {
  return add(call, node, graph, dependencies, count, copy_operation(call, params));
}

Status GraphAddMemcpyNode1D(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, void* dst, const void* src, size_t bytes, cudaMemcpyKind kind) {
  return add(call, node, graph, dependencies, count, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphAddMemcpyNodeToSymbol(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, size_t count, const void* symbol,
                                  const void* src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add(call, node, graph, dependencies, count,
             copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphAddMemcpyNodeFromSymbol(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, size_t count, void* dst, const void* symbol,
                                    size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add(call, node, graph, dependencies, count,
             copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphAddMemsetNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                          size_t count, const cudaMemsetParams* params) {
  return add(call, node, graph, dependencies, count, fill_operation(call, params));
}

Status GraphAddHostNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                        size_t count, const cudaHostNodeParams* params) {
  return add(call, node, graph, dependencies, count, host_operation(params));
}

Status GraphAddChildGraphNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                              size_t count, cudaGraph_t child) {
  return add(call, node, graph, dependencies, count, child_operation(call, child));
}

Status GraphAddEventRecordNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph,
                               const cudaGraphNode_t* dependencies, size_t count, cudaEvent_t event) {
  return add(call, node, graph, dependencies, count, event_operation<RecordEvent>(call, event));
}

Status GraphAddEventWaitNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             size_t count, cudaEvent_t event) {
  return add(call, node, graph, dependencies, count, event_operation<WaitForEvent>(call, event));
}

Status GraphAddMemAllocNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, cudaMemAllocNodeParams* params) {
  return add(call, node, graph, dependencies, count, allocation_operation(call, params));
}

Status GraphAddMemFreeNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                           size_t count, void* devPtr) {
  return add(call, node, graph, dependencies, count, as_operation(free_for_graph(call, address_of(devPtr))));
}

Status GraphKernelNodeSetParams(Call& call, cudaGraphNode_t node, const cudaKernelNodeParams* params) {
  return set(call, node, kernel_operation(call, params));
}

Status GraphExecKernelNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaKernelNodeParams* params) {
  return set(call, exec, node, kernel_operation(call, params));
}

Status GraphMemcpyNodeSetParams(Call& call, cudaGraphNode_t node, const cudaMemcpy3DParms* params) {
  return set(call, node, copy_operation(call, params));
}

Status GraphExecMemcpyNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaMemcpy3DParms* params) {
  return set(call, exec, node, copy_operation(call, params));
}

Status GraphMemcpyNodeSetParams1D(Call& call, cudaGraphNode_t node, void* dst, const void* src, size_t bytes,
                                  cudaMemcpyKind kind) {
  return set(call, node, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphExecMemcpyNodeSetParams1D(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                      const void* src, size_t bytes, cudaMemcpyKind kind) {
  return set(call, exec, node, copy_operation(make_copy(call, dst, src, bytes, kind)));
}

Status GraphMemcpyNodeSetParamsToSymbol(Call& call, cudaGraphNode_t node, const void* symbol, const void* src,
                                        size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set(call, node, copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphExecMemcpyNodeSetParamsToSymbol(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, const void* symbol,
                                            const void* src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set(call, exec, node, copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
}

Status GraphMemcpyNodeSetParamsFromSymbol(Call& call, cudaGraphNode_t node, void* dst, const void* symbol, size_t bytes,
                                          size_t offset, cudaMemcpyKind kind) {
  return set(call, node, copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphExecMemcpyNodeSetParamsFromSymbol(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                              const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set(call, exec, node, copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
}

Status GraphMemsetNodeSetParams(Call& call, cudaGraphNode_t node, const cudaMemsetParams* params) {
  return set(call, node, fill_operation(call, params));
}

Status GraphExecMemsetNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                    const cudaMemsetParams* params) {
  return set(call, exec, node, fill_operation(call, params));
}

Status GraphHostNodeSetParams(Call& call, cudaGraphNode_t node, const cudaHostNodeParams* params) {
  return set(call, node, host_operation(params));
}

Status GraphExecHostNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node,
                                  const cudaHostNodeParams* params) {
  return set(call, exec, node, host_operation(params));
}

Status GraphEventRecordNodeSetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t event) {
  return set(call, node, event_operation<RecordEvent>(call, event));
}

Status GraphExecEventRecordNodeSetEvent(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return set(call, exec, node, event_operation<RecordEvent>(call, event));
}

Status GraphEventWaitNodeSetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t event) {
  return set(call, node, event_operation<WaitForEvent>(call, event));
}

Status GraphExecEventWaitNodeSetEvent(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return set(call, exec, node, event_operation<WaitForEvent>(call, event));
}

Status GraphExecChildGraphNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
  return set(call, exec, node, child_operation(call, child));
}

Status GraphKernelNodeGetParams(Call& call, cudaGraphNode_t node, cudaKernelNodeParams* params) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  return store(params, describe_launch(call, *found));
}

Status GraphMemcpyNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemcpy3DParms* params) {
  HEDDLE_ASSIGN(const auto* copy, content<backend::Copy>(call, node));
  return store(params, describe(*copy));
}

Status GraphMemsetNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemsetParams* params) {
  HEDDLE_ASSIGN(const auto* fill, content<backend::Fill>(call, node));
  return store(params, cudaMemsetParams{pointer_to(fill->to.address), fill->to.pitch, fill->value, fill->element_bytes,
                                        fill->extent.width, fill->extent.height});
}

Status GraphHostNodeGetParams(Call& call, cudaGraphNode_t node, cudaHostNodeParams* params) {
  HEDDLE_ASSIGN(const auto* host, content<backend::HostCall>(call, node));
  return store(params, cudaHostNodeParams{host->function, host->data});
}

Status GraphChildGraphNodeGetGraph(Call& call, cudaGraphNode_t node, cudaGraph_t* graph) {
  HEDDLE_ASSIGN(const auto* child, content<ChildGraph>(call, node));
  return store(graph, child->graph.get());
}

Status GraphEventRecordNodeGetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t* event) {
  HEDDLE_ASSIGN(const auto* record, content<RecordEvent>(call, node));
  return store(event, record->event.get());
}

Status GraphEventWaitNodeGetEvent(Call& call, cudaGraphNode_t node, cudaEvent_t* event) {
  HEDDLE_ASSIGN(const auto* wait, content<WaitForEvent>(call, node));
  return store(event, wait->event.get());
}

Status GraphMemAllocNodeGetParams(Call& call, cudaGraphNode_t node, cudaMemAllocNodeParams* params) {
  HEDDLE_ASSIGN(const auto* allocation, content<AllocateMemory>(call, node));
  const GraphMemory& memory = *allocation->memory;
  cudaMemPoolProps pool{
      cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, memory.context.device.ordinal}};
  return store(params, cudaMemAllocNodeParams{pool, nullptr, 0, memory.bytes, pointer_to(memory.address)});
}

Status GraphMemFreeNodeGetParams(Call& call, cudaGraphNode_t node, void* devPtr) {
  HEDDLE_ASSIGN(const auto* freed, content<FreeMemory>(call, node));
  return store(static_cast<void**>(devPtr), freed->address);
}

}  // namespace heddle::runtime::calls
