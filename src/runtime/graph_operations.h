// Checks what a program says that a node should do.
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

}  // namespace heddle::runtime
