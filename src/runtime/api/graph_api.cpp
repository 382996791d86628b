// The runtime API: graphs.
#include "runtime/api/api_call.h"
#include "runtime/graph.h"
#include "runtime/module.h"
#include "runtime/transfer.h"
#include "support/files.h"

namespace heddle::runtime {
namespace {

template <class Command>
Result<Operation> as_operation(Result<Command> command) {
  HEDDLE_TRY(command.status());
  return Operation(std::move(*command));
}

Result<Operation> kernel_operation(Call& call, const cudaKernelNodeParams* params) {
  return params ? as_operation(make_launch(call, *params, false)) : fail(cudaErrorInvalidValue);
}

Result<Operation> copy_operation(Result<backend::Copy> copy) {
  HEDDLE_TRY(require(!copy.ok() || copy->extent.width > 0));
  return as_operation(std::move(copy));
}

Result<Operation> copy_operation(Call& call, const cudaMemcpy3DParms* params) {
  return params ? copy_operation(make_copy(call, *params)) : fail(cudaErrorInvalidValue);
}

Result<Operation> fill_operation(Call& call, const cudaMemsetParams* params) {
  HEDDLE_TRY(require(params && params->width && params->height));
  return as_operation(make_fill(call, {params->dst, params->pitch}, params->value, params->elementSize,
                                {params->width, params->height, 1}));
}

Result<Operation> host_operation(const cudaHostNodeParams* params) {
  HEDDLE_TRY(require(params && params->fn));
  return Operation(backend::HostCall{.function = params->fn, .data = params->userData});
}

Result<Operation> child_operation(Call& call, cudaGraph_t handle) {
  HEDDLE_ASSIGN(auto child, find_graph(call, handle));
  return Operation(ChildGraph{clone(call, *child)});
}

template <class Use>
Result<Operation> event_operation(Call& call, cudaEvent_t handle) {
  HEDDLE_ASSIGN(EventRef event, call.runtime.events.find(handle, cudaErrorInvalidValue));
  return Operation(Use{event});
}

Result<Operation> allocation_operation(Call& call, cudaMemAllocNodeParams* params) {
  HEDDLE_TRY(require(params && params->bytesize && params->poolProps.location.type == cudaMemLocationTypeDevice));
  HEDDLE_ASSIGN(Device * device, call.device(params->poolProps.location.id));
  HEDDLE_ASSIGN(AllocateMemory allocation, allocate_for_graph(call, *device, params->bytesize));
  params->dptr = pointer_to(allocation.memory->address);
  return Operation(allocation);
}

Result<std::shared_ptr<GraphExec>> find_exec(Call& call, cudaGraphExec_t handle) {
  return call.runtime.graph_execs.find(handle, cudaErrorInvalidValue);
}

Result<Node*> find_exec_node(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  HEDDLE_ASSIGN(Node * original, find_node(call, handle));
  return copy_in(*executable->graph, *original);
}

Status add(Call& call, cudaGraphNode_t* out, cudaGraph_t handle, const cudaGraphNode_t* dependencies, size_t count,
           Result<Operation> operation) {
  HEDDLE_TRY(operation.status());
  HEDDLE_TRY(require(out));
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  HEDDLE_ASSIGN(auto nodes, find_nodes(call, *graph, dependencies, count));
  return store(out, add_node(call, *graph, std::move(*operation), std::move(nodes)));
}

Status set(Result<Node*> node, Result<Operation> operation) {
  HEDDLE_TRY(node.status());
  HEDDLE_TRY(operation.status());
  return replace_operation(**node, std::move(*operation));
}

Status set(Call& call, cudaGraphNode_t node, Result<Operation> operation) {
  return set(find_node(call, node), std::move(operation));
}

Status set(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, Result<Operation> operation) {
  return set(find_exec_node(call, exec, node), std::move(operation));
}

/// What a node does, if it is of this type.
template <class T>
Result<T*> content(Call& call, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(require(node->get_if<T>()));
  return node->get_if<T>();
}

/// With no `out`, tells how many there are. Otherwise fills its `*count` places, the spare ones with null.
Status list(const std::vector<Node*>& nodes, cudaGraphNode_t* out, cudaGraphEdgeData* edges, size_t* count) {
  HEDDLE_TRY(require(count));
  for (size_t index = 0; out && index < *count; ++index) {
    out[index] = reinterpret_cast<cudaGraphNode_t>(index < nodes.size() ? nodes[index] : nullptr);
    if (edges) edges[index] = {};
  }
  return store(count, out ? std::min(*count, nodes.size()) : nodes.size());
}

Status list_nodes(Call& call, cudaGraph_t handle, bool roots_only, cudaGraphNode_t* out, size_t* count) {
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  std::vector<Node*> nodes;
  for (const auto& node : graph->nodes)
    if (!roots_only || node->dependencies.empty()) nodes.push_back(node.get());
  return list(nodes, out, nullptr, count);
}

Result<Node*> find_switchable_node(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_exec_node(call, exec, handle));
  HEDDLE_TRY(require(node->type() <= cudaGraphNodeTypeMemset));
  return node;
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(graph && flags == 0));
    return store(graph, call.runtime.graphs.add(std::make_shared<Graph>(), &call.context()));
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    HEDDLE_TRY(require(clone));
    return store(clone, call.runtime.graphs.add(runtime::clone(call, *found), &call.context()));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call([&](Call& call) { return call.runtime.graphs.remove(graph, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api_call([&](Call& call) { return list_nodes(call, graph, false, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api_call([&](Call& call) { return list_nodes(call, graph, true, nodes, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edgeData, size_t* count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    HEDDLE_TRY(require(count && !from == !to));
    std::vector<Node*> sources, targets;
    for (const auto& node : found->nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node.get());
    }
    size_t room = *count;
    HEDDLE_TRY(list(sources, from, edgeData, &room));
    return list(targets, to, nullptr, count);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData*, size_t count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    return set_edges(call, *found, from, to, count, true);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData*, size_t count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    return set_edges(call, *found, from, to, count, false);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    HEDDLE_TRY(require(path));
    Status written = write_file_atomically(path, to_dot(call, *found));
    return written.ok() ? written : refuse(cudaErrorOperatingSystem, written.message());
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    return remove_node(call, *found);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    return store(type, found->type());
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                         size_t* count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    return list(found->dependencies, nodes, edgeData, count);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                           size_t* count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    return list(dependents(*found), nodes, edgeData, count);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node, cudaGraph_t clone) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * original, find_node(call, node));
    HEDDLE_ASSIGN(auto graph, find_graph(call, clone));
    return store(found, copy_in(*graph, *original));
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  return api_call([&](Call& call) { return add(call, node, graph, dependencies, count, Operation()); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaKernelNodeParams* params) {
  return api_call(
      [&](Call& call) { return add(call, node, graph, dependencies, count, kernel_operation(call, params)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemcpy3DParms* params) {
  return api_call(
      [&](Call& call) { return add(call, node, graph, dependencies, count, copy_operation(call, params)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, void* dst, const void* src, size_t bytes, cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count, copy_operation(make_copy(call, dst, src, bytes, kind)));
  });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* dependencies, size_t count, const void* symbol,
                                           const void* src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count,
               copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* dependencies, size_t count, void* dst,
                                             const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count,
               copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemsetParams* params) {
  return api_call(
      [&](Call& call) { return add(call, node, graph, dependencies, count, fill_operation(call, params)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                 size_t count, const cudaHostNodeParams* params) {
  return api_call([&](Call& call) { return add(call, node, graph, dependencies, count, host_operation(params)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                       size_t count, cudaGraph_t child) {
  return api_call(
      [&](Call& call) { return add(call, node, graph, dependencies, count, child_operation(call, child)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, cudaEvent_t event) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count, event_operation<RecordEvent>(call, event));
  });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                      size_t count, cudaEvent_t event) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count, event_operation<WaitForEvent>(call, event));
  });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, cudaMemAllocNodeParams* params) {
  return api_call(
      [&](Call& call) { return add(call, node, graph, dependencies, count, allocation_operation(call, params)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, void* devPtr) {
  return api_call([&](Call& call) {
    return add(call, node, graph, dependencies, count, as_operation(free_for_graph(call, address_of(devPtr))));
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* params) {
  return api_call([&](Call& call) { return set(call, node, kernel_operation(call, params)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* params) {
  return api_call([&](Call& call) { return set(call, exec, node, kernel_operation(call, params)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* params) {
  return api_call([&](Call& call) { return set(call, node, copy_operation(call, params)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* params) {
  return api_call([&](Call& call) { return set(call, exec, node, copy_operation(call, params)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* dst, const void* src, size_t bytes,
                                           cudaMemcpyKind kind) {
  return api_call([&](Call& call) { return set(call, node, copy_operation(make_copy(call, dst, src, bytes, kind))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void* dst, const void* src,
                                               size_t bytes, cudaMemcpyKind kind) {
  return api_call(
      [&](Call& call) { return set(call, exec, node, copy_operation(make_copy(call, dst, src, bytes, kind))); });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* src,
                                                 size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return set(call, node, copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t exec, cudaGraphNode_t node, const void* symbol,
                                                     const void* src, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return set(call, exec, node, copy_operation(make_symbol_copy(call, symbol, src, bytes, offset, true, kind)));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* dst, const void* symbol, size_t bytes,
                                                   size_t offset, cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return set(call, node, copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                                       const void* symbol, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
  return api_call([&](Call& call) {
    return set(call, exec, node, copy_operation(make_symbol_copy(call, symbol, dst, bytes, offset, false, kind)));
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* params) {
  return api_call([&](Call& call) { return set(call, node, fill_operation(call, params)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemsetParams* params) {
  return api_call([&](Call& call) { return set(call, exec, node, fill_operation(call, params)); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* params) {
  return api_call([&](Call& call) { return set(call, node, host_operation(params)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* params) {
  return api_call([&](Call& call) { return set(call, exec, node, host_operation(params)); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return api_call([&](Call& call) { return set(call, node, event_operation<RecordEvent>(call, event)); });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return api_call([&](Call& call) { return set(call, exec, node, event_operation<RecordEvent>(call, event)); });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return api_call([&](Call& call) { return set(call, node, event_operation<WaitForEvent>(call, event)); });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t exec, cudaGraphNode_t node, cudaEvent_t event) {
  return api_call([&](Call& call) { return set(call, exec, node, event_operation<WaitForEvent>(call, event)); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
  return api_call([&](Call& call) { return set(call, exec, node, child_operation(call, child)); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* params) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    return store(params, describe_launch(call, *found));
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* params) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* copy, content<backend::Copy>(call, node));
    return store(params, describe(*copy));
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* params) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* fill, content<backend::Fill>(call, node));
    return store(params, cudaMemsetParams{pointer_to(fill->to.address), fill->to.pitch, fill->value,
                                          fill->element_bytes, fill->extent.width, fill->extent.height});
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* params) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* host, content<backend::HostCall>(call, node));
    return store(params, cudaHostNodeParams{host->function, host->data});
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* child, content<ChildGraph>(call, node));
    return store(graph, child->graph.get());
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* record, content<RecordEvent>(call, node));
    return store(event, record->event.get());
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* wait, content<WaitForEvent>(call, node));
    return store(event, wait->event.get());
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* params) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* allocation, content<AllocateMemory>(call, node));
    const GraphMemory& memory = *allocation->memory;
    cudaMemPoolProps pool{
        cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, memory.context.device.ordinal}};
    return store(params, cudaMemAllocNodeParams{pool, nullptr, 0, memory.bytes, pointer_to(memory.address)});
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* devPtr) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(const auto* freed, content<FreeMemory>(call, node));
    return store(static_cast<void**>(devPtr), freed->address);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    HEDDLE_TRY(require(exec));
    return store(exec, instantiate(call, *found, flags));
  });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* params) {
  cudaError_t error = cudaGraphInstantiateWithFlags(params ? exec : nullptr, graph, params ? params->flags : 0);
  if (!params) return error;
  params->errNode_out = nullptr;
  params->result_out = error == cudaSuccess             ? cudaGraphInstantiateSuccess
                       : error == cudaErrorNotSupported ? cudaGraphInstantiateNodeOperationNotSupported
                                                        : cudaGraphInstantiateError;
  return error;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
    return store(flags, executable->flags);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
    HEDDLE_ASSIGN(auto found, find_graph(call, graph));
    HEDDLE_TRY(require(info));
    return update(call, *executable, *found, *info);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return api_call([&](Call& call) { return call.runtime.graph_execs.remove(exec, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned isEnabled) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_switchable_node(call, exec, node));
    return store(&found->is_enabled, isEnabled);
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* isEnabled) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_switchable_node(call, exec, node));
    return store(isEnabled, found->is_enabled);
  });
}

// An executable graph is ready to run from the moment it is made.
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(find_exec(call, exec).status());
    return use_stream(call, stream).status();
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return launch_graph(call, *executable, *found);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
