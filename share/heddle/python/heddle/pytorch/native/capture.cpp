// A captured operator must give results, of the right shapes, without touching its arguments, whose values do not exist
// yet. So it is tried on stand-ins, and the graph gets a node that calls it in earnest and fills those results.
#include <ATen/cuda/EmptyTensor.h>
#include <ATen/ops/full.h>

#include "bridge.h"

namespace heddle::bridge {
namespace {

/// As on a GPU, a node has its tensors' addresses and does not keep their memory.
struct Node {
  void replay() const {
    Stack stack = arguments;
    call_on_host(op, stack, draw);
    PlainCpuScope scope;
    for (size_t i = 0; i < results.size(); ++i) {
      if (op.returned[i] >= 0) continue;
      for_each_pair(results[i], stack[i], [](const Tensor& target, const Tensor& value) {
        TORCH_CHECK(target.sizes() == value.sizes(), "its result has another shape than when it was captured");
        target.copy_(value);
      });
    }
  }

  const Operator& op;
  Draw draw;
  Stack arguments, results;
  std::string failure;
};

cudaError_t replay_node(void* data, void* const*, const char** reason) {
  auto& node = *static_cast<Node*>(data);
  cudaError_t code = cudaErrorLaunchFailure;
  try {
    node.replay();
    return cudaSuccess;
  } catch (const c10::Error& error) {
    if (is_device_assertion(node.op, error)) code = cudaErrorAssert;
    node.failure = error.msg();
  } catch (const std::exception& error) {
    node.failure = error.what();
  }
  node.failure = "`" + node.op.name() + "` failed in a graph: " + node.failure;
  *reason = node.failure.c_str();
  return code;
}

/// The float 1 suits a probability and a divisor.
Stack stand_ins(const Stack& arguments, int integer) {
  PlainCpuScope scope;
  Stack stack;
  auto stand_in = [&](const Tensor& tensor) {
    if (!tensor.is_cuda()) return tensor;
    int value = c10::isIntegralType(tensor.scalar_type(), false) ? integer : 1;
    return at::full({span(tensor)}, value, tensor.options().device(at::kCPU))
        .as_strided(tensor.sizes(), tensor.strides());
  };
  for (const IValue& argument : arguments)
    stack.push_back(argument.isDevice() ? IValue(c10::Device(at::kCPU)) : map_tensors(argument, stand_in));
  return stack;
}

/// Gives the stand-ins for the arguments, and the results. The integer 0 suits an index, and 1 a divisor.
std::pair<Stack, Stack> rehearse(const Operator& op, const Stack& arguments, int integer = 0) {
  Stack given = stand_ins(arguments, integer), results = given;
  try {
    call_on_host(op, results, {});
  } catch (const c10::Error&) {
    if (integer) throw;
    return rehearse(op, arguments, 1);
  }
  return {given, results};
}

}  // namespace

Stack capture(const Operator& op, const Stack& arguments, const Stream& stream) {
  TORCH_CHECK_NOT_IMPLEMENTED(!op.rule.copies, "heddle: `", op.name(),
                              "` cannot be captured with sparse or nested tensors");
  auto [given, results] = rehearse(op, arguments);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (op.writes(i)) for_each_pair(arguments[i], given[i], resize_like);
  auto allocate = [](const Tensor& like) -> Tensor {
    return at::detail::empty_strided_cuda(like.sizes(), like.strides(), like.scalar_type(), c10::Device(at::kCUDA));
  };
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = op.returned[i] < 0 ? map_tensors(results[i], allocate) : arguments[op.returned[i]];

  // A launch has its own copy of a scalar that is on the CPU.
  Stack fixed;
  for (const IValue& argument : arguments) {
    fixed.push_back(map_tensors(argument, [](const Tensor& tensor) {
      PlainCpuScope scope;
      return tensor.is_cuda() || tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.clone();
    }));
  }
  HostViews views(stream);
  std::vector<__heddleRows> rows = footprint(op, arguments, results);
  auto* node = new Node{op, draw_from_generator(op, arguments), views(fixed), views(results)};
  C10_CUDA_CHECK(__heddleSubmitHostWork(stream, rows.data(), rows.size(), replay_node, node,
                                        [](void* data) { delete static_cast<Node*>(data); }));
  return results;
}

}  // namespace heddle::bridge
