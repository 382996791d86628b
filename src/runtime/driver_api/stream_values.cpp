// The driver API: a stream writes a word of memory, or waits for its value. What is refused is as on an H200.
#include "backend/driver_formats.h"
#include "runtime/driver_api/driver_call.h"
#include "runtime/graph_operations.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

using backend::ValueStep;
using backend::ValueSteps;
using Action = ValueStep::Action;

constexpr unsigned kMostSteps = 255;

Result<ValueStep> make_step(Call& call, const CUstreamBatchMemOpParams& params) {
  const auto& word = params.waitValue;  // A write has the same fields.
  CUstreamBatchMemOpType type = params.operation;
  if (type == CU_STREAM_MEM_OP_BARRIER) {
    HEDDLE_TRY(require(params.memoryBarrier.flags <= CU_STREAM_MEMORY_BARRIER_TYPE_GPU));
    return ValueStep{Action::Fence};
  }
  bool waits = type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64;
  bool writes = type == CU_STREAM_MEM_OP_WRITE_VALUE_32 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
  if (type == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES || (waits && word.flags & CU_STREAM_WAIT_VALUE_FLUSH))
    return refuse(cudaErrorNotSupported, "a stream cannot flush remote writes");
  HEDDLE_TRY(require(waits ? word.flags <= CU_STREAM_WAIT_VALUE_NOR : writes && word.flags == 0));

  bool is_wide = type >= CU_STREAM_MEM_OP_WAIT_VALUE_64;
  uint8_t bytes = is_wide ? 8 : 4;
  const Allocation* memory = find_allocation(call, word.address);
  if (!memory || memory->kind == MemoryKind::Managed || word.address % bytes)
    return refuse(
        cudaErrorInvalidValue,
        "the word that a stream writes or waits for must be aligned, and in device, pinned or registered memory");
  return ValueStep{waits ? Action(word.flags) : Action::Write, bytes,
                   address_of(pointer_attributes(call, word.address).devicePointer),
                   is_wide ? word.value64 : word.value};
}

Result<ValueSteps> make_steps(Call& call, const CUstreamBatchMemOpParams* operations, unsigned count, unsigned flags) {
  HEDDLE_TRY(require((operations || count == 0) && count <= kMostSteps && flags == 0));
  ValueSteps values;
  for (const CUstreamBatchMemOpParams& operation : std::span(operations, count)) {
    HEDDLE_ASSIGN(ValueStep step, make_step(call, operation));
    values.steps.push_back(step);
  }
  return values;
}

CUresult submit(CUstream stream, const CUstreamBatchMemOpParams* operations, unsigned count, unsigned flags,
                Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
        HEDDLE_ASSIGN(ValueSteps values, make_steps(call, operations, count, flags));
        return count ? enqueue(call, *found, std::move(values)) : Status();
      },
      stream, caller);
}

CUresult submit_one(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address, uint64_t value, unsigned flags,
                    Caller caller = {}) {
  CUstreamBatchMemOpParams operation = backend::driver_operation(type, address, value, flags);
  return submit(stream, &operation, 1, 0, caller);
}

Result<Operation> values_operation(Call& call, const CUDA_BATCH_MEM_OP_NODE_PARAMS* params) {
  HEDDLE_TRY(require(params));
  return as_operation(make_steps(call, params->paramArray, params->count, params->flags));
}

}  // namespace

extern "C" {

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags);
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags);
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags);
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* operations, unsigned flags) {
  return submit(stream, operations, count, flags);
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS* params) {
  return in_context([&](Call& call) {
    return add_operation(call, node, graph, dependencies, count, values_operation(call, params));
  });
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS* params) {
  return in_context([&](Call& call) { return set_operation(call, node, values_operation(call, params)); });
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS* params) {
  return in_context([&](Call& call) { return set_operation(call, exec, node, values_operation(call, params)); });
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* params) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(Node * found, find_node(call, node));
    HEDDLE_ASSIGN(const auto* values, content_of<ValueSteps>(call, node));
    auto operations = std::make_shared<std::vector<CUstreamBatchMemOpParams>>(backend::driver_operations(*values));
    found->description = operations;
    return store(params, CUDA_BATCH_MEM_OP_NODE_PARAMS{reinterpret_cast<CUcontext>(&call.context()),
                                                       unsigned(operations->size()), operations->data()});
  });
}

}  // extern "C"
}  // namespace heddle::runtime
