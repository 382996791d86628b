#include "runtime/graph_operations.h"

#include "runtime/module.h"
#include "runtime/transfer.h"

namespace heddle::runtime {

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

Result<Operation> allocation_operation(Call& call, cudaMemAllocNodeParams* params) {
  HEDDLE_TRY(require(params && params->bytesize && params->poolProps.location.type == cudaMemLocationTypeDevice));
  HEDDLE_ASSIGN(Device * device, call.device(params->poolProps.location.id));
  HEDDLE_ASSIGN(AllocateMemory allocation, allocate_for_graph(call, *device, params->bytesize));
  params->dptr = pointer_to(allocation.memory->address);
  return Operation(allocation);
}

}  // namespace heddle::runtime
