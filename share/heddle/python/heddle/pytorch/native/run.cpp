// Outside a graph, the calling thread waits for the stream and then does the operator's work itself. That is in the
// stream's order, and gives the results' shapes and any error at once.
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAFunctions.h>

#include <mutex>

#include "bridge.h"

namespace heddle::bridge {
namespace {

/// A stream runs one thing at a time, so threads that share it may update one tensor. Streams share these by a hash.
std::recursive_mutex& update_lock(cudaStream_t stream) {
  static std::recursive_mutex locks[61];
  return locks[reinterpret_cast<uintptr_t>(stream) % std::size(locks)];
}

Stack run_now(const Operator& op, const Stack& arguments, const Stream& stream) {
  Stack results = HostViews(stream)(arguments);
  Stack given = op.written ? results : Stack();
  Draw draw = draw_from_generator(op, arguments);
  try {
    std::unique_lock lock(update_lock(stream), std::defer_lock);
    if (op.written) lock.lock();
    call_on_host(op, results, draw);
  } catch (const c10::Error& error) {
    if (!is_device_assertion(op, error)) throw;
    stream.fault(cudaErrorAssert, "`" + op.name() + "` failed on the device: " + error.msg());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (op.writes(i))
      for_each_pair(arguments[i], given[i], [&](auto& device, auto& host) { write_back(device, host, stream); });
  }
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = op.returned[i] < 0 ? map_tensors(
                                          results[i], [&](auto& host) { return to_device(host, stream); })
                                    : arguments[op.returned[i]];
  }
  if (std::vector<__heddleRows> rows = footprint(op, arguments, results); !rows.empty())
    C10_CUDA_CHECK(__heddleSubmitHostWork(stream, rows.data(), rows.size(), nullptr, nullptr, nullptr));
  return results;
}

bool is_copy_of_bytes(const Tensor& to, const Tensor& from) {
  return to.scalar_type() == from.scalar_type() && to.sizes() == from.sizes() && to.strides() == from.strides() &&
         to.is_non_overlapping_and_dense() && to.is_conj() == from.is_conj() && to.is_neg() == from.is_neg();
}

}  // namespace

Operator::Operator(const c10::OperatorHandle& handle, const Rule& rule) : handle(handle), rule(rule) {
  const std::vector<c10::Argument>& arguments = handle.schema().arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].alias_info() && arguments[i].alias_info()->isWrite()) written |= uint64_t(1) << i;
    const auto* optional = arguments[i].type()->castRaw<c10::OptionalType>();
    if (optional && optional->getElementType()->kind() == c10::TypeKind::GeneratorType) generator = int(i);
  }
  for (const c10::Argument& result : handle.schema().returns()) {
    auto same = std::ranges::find_if(arguments, [&](const c10::Argument& argument) {
      return result.alias_info() && argument.alias_info() && *result.alias_info() == *argument.alias_info();
    });
    returned.push_back(same == arguments.end() ? -1 : int(same - arguments.begin()));
  }
}

void run(const Operator& op, Stack& stack) {
  Stack arguments = torch::jit::pop(stack, op.handle.schema().arguments().size());
  Stream stream(check_arguments(op, arguments));
  // A lazy clone gets bytes of its own when they are asked for in this way.
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (op.writes(i))
      for_each_tensor(arguments[i], [](auto& tensor) { tensor.has_storage() && tensor.storage().mutable_data(); });
  }
  if (synchronizes(op, arguments)) c10::cuda::stream_synchronize(stream);
  for (IValue& result : stream.await_turn() ? run_now(op, arguments, stream) : capture(op, arguments, stream))
    stack.push_back(std::move(result));
}

void run_copy(const Operator& op, Stack& stack) {
  IValue* arguments = &stack[stack.size() - 3];
  Tensor to = arguments[0].toTensor(), from = arguments[1].toTensor();
  bool stays_on_devices = to.is_cuda() && from.is_cuda() && !from._is_zerotensor();
  if (stays_on_devices && to.device() == from.device()) return run(op, stack);
  if (stays_on_devices && !is_copy_of_bytes(to, from)) {
    PlainCpuScope scope;
    Tensor packed = at::empty_like(to, to.options().device(from.device())).copy_(from);
    arguments[1] = at::empty_like(packed, to.options()).copy_(packed);
    return run(op, stack);
  }
  // PyTorch's own code serves for all devices. It moves bytes with cudaMemcpyAsync, and comes back here to convert
  // them.
  op.handle.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
}

}  // namespace heddle::bridge
