#include "runtime/graph_operations.h"

#include "runtime/graph_exec.h"
#include "runtime/module.h"
#include "runtime/transfer.h"

namespace heddle::runtime {

Result<Operation> kernel_operation(Call& call, const cudaKernelNodeParams* params) {
  return params ? as_operation(make_launch(call, *params, {})) : fail(cudaErrorInvalidValue);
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

Result<Operation> allocation_operation(Call& call, cudaMemAllocNodeParams* params) {
  HEDDLE_TRY(require(params && params->bytesize && params->poolProps.location.type == cudaMemLocationTypeDevice));
  HEDDLE_ASSIGN(Device * device, call.device(params->poolProps.location.id));
  HEDDLE_ASSIGN(AllocateMemory allocation, allocate_for_graph(call, *device, params->bytesize));
  params->dptr = pointer_to(allocation.memory->address);
  return Operation(allocation);
}

Status add_operation(Call& call, cudaGraphNode_t* out, cudaGraph_t handle, const cudaGraphNode_t* dependencies,
                     size_t count, Result<Operation> operation) {
  HEDDLE_TRY(operation.status());
  HEDDLE_TRY(require(out));
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  HEDDLE_ASSIGN(auto nodes, find_nodes(call, *graph, dependencies, count));
  return store(out, add_node(call, *graph, std::move(*operation), std::move(nodes)));
}

Status set_operation(Call& call, cudaGraphNode_t handle, Result<Operation> operation) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(operation.status());
  HEDDLE_ASSIGN(Operation fitted, fit_to(*node, std::move(*operation)));
  return store(&node->operation, std::move(fitted));
}

Status set_operation(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle, Result<Operation> operation) {
  HEDDLE_ASSIGN(Node * node, find_exec_node(call, exec, handle));
  HEDDLE_TRY(operation.status());
  HEDDLE_ASSIGN(Operation fitted, fit_to(*node, std::move(*operation)));
  if (!can_update(node->operation, fitted))
    return refuse(cudaErrorInvalidValue, std::string("a GPU cannot make this change to a ") + type_label(node->type()) +
                                             " node of an executable graph; instantiate the graph again");
  HEDDLE_TRY(will_change(call, exec));
  return store(&node->operation, std::move(fitted));
}

}  // namespace heddle::runtime
