// Checks what a program says that a node should do, and gives that to the node.
#pragma once

#include "runtime/graph.h"

namespace heddle::runtime {

template <class Command>
Result<Operation> as_operation(Result<Command> command) {
  HEDDLE_TRY(command.status());
  return Operation(std::move(*command));
}

Result<Operation> kernel_operation(Call& call, const cudaKernelNodeParams* params);
Result<Operation> copy_operation(Result<backend::Copy> copy);
Result<Operation> copy_operation(Call& call, const cudaMemcpy3DParms* params);
Result<Operation> fill_operation(Call& call, const cudaMemsetParams* params);
Result<Operation> host_operation(const cudaHostNodeParams* params);
Result<Operation> child_operation(Call& call, cudaGraph_t handle);
/// Also tells `params` the address.
Result<Operation> allocation_operation(Call& call, cudaMemAllocNodeParams* params);

template <class Use>
Result<Operation> event_operation(Call& call, cudaEvent_t handle) {
  HEDDLE_ASSIGN(EventRef event, call.runtime.events.find(handle, cudaErrorInvalidValue));
  return Operation(Use{event});
}

Status add_operation(Call& call, cudaGraphNode_t* out, cudaGraph_t handle, const cudaGraphNode_t* dependencies,
                     size_t count, Result<Operation> operation);
Status set_operation(Call& call, cudaGraphNode_t handle, Result<Operation> operation);
Status set_operation(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle, Result<Operation> operation);

/// What a node does, if it is of this type.
template <class T>
Result<T*> content_of(Call& call, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(require(node->get_if<T>()));
  return node->get_if<T>();
}

}  // namespace heddle::runtime
