#include <ATen/CPUGeneratorImpl.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>

#include "bridge.h"

namespace heddle::bridge {
namespace {

/// A generator's offset must be a multiple of this. One step seeds a whole call.
constexpr uint64_t kOffsetStep = 4;

/// The CPU's generator uses only the low half of its seed, so each bit is spread over all, as in SplitMix64.
uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

at::Generator host_generator(const Draw& draw) {
  uint64_t seed = draw.replay_seed ? *draw.replay_seed : draw.seed;
  uint64_t offset = draw.offset + (draw.replay_offset ? *draw.replay_offset : 0);
  return at::detail::createCPUGenerator(scramble(scramble(~seed) + offset));
}

void call_kernel(const Operator& op, Stack& stack) {
  if (op.rule.copies) return op.handle.callBoxed(stack);
  op.handle.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
}

bool is_float(const Tensor& tensor) { return tensor.is_floating_point() || tensor.is_complex(); }

/// The 16-bit type to be widened. With a mixture of floats there is none, and the kernel may complain as it likes.
std::optional<at::ScalarType> narrow_type(const Rule& rule, const Stack& stack) {
  if (!rule.widens && !rule.widens_complex) return std::nullopt;
  std::optional<at::ScalarType> common;
  bool is_mixed = false, is_wanted = rule.widens;
  for (const IValue& argument : stack) {
    for_each_tensor(argument, [&](const Tensor& tensor) {
      if (!is_float(tensor) || tensor.unsafeGetTensorImpl()->is_wrapped_number()) return;
      at::ScalarType real = c10::toRealValueType(tensor.scalar_type());
      is_mixed |= common.value_or(real) != real;
      is_wanted |= tensor.is_complex();
      common = real;
    });
  }
  return is_wanted && !is_mixed && (common == at::kHalf || common == at::kBFloat16) ? common : std::nullopt;
}

Tensor with_real_type(const Tensor& tensor, at::ScalarType real) {
  if (!is_float(tensor) || tensor.unsafeGetTensorImpl()->is_wrapped_number()) return tensor;
  return tensor.to(tensor.is_complex() ? c10::toComplexType(real) : real);
}

void call_widened(const Operator& op, Stack& stack, at::ScalarType narrow) {
  Stack given = stack;
  for (IValue& argument : stack)
    argument = map_tensors(argument, [](const Tensor& tensor) { return with_real_type(tensor, at::kFloat); });
  Stack wide = stack;
  call_kernel(op, stack);
  for (size_t i = 0; i < given.size(); ++i) {
    if (!op.writes(i)) continue;
    for_each_pair(given[i], wide[i], [](const Tensor& target, const Tensor& value) {
      if (target.sizes() != value.sizes()) target.resize_(value.sizes());
      target.copy_(value);
    });
  }
  for (size_t i = 0; i < stack.size(); ++i) {
    if (op.returned[i] < 0)
      stack[i] = map_tensors(stack[i], [&](const Tensor& tensor) { return with_real_type(tensor, narrow); });
  }
}

}  // namespace

PlainCpuScope::PlainCpuScope()
    : keys(c10::DispatchKeySet(c10::DispatchKey::BackendSelect),
           c10::default_excluded_set | c10::autograd_dispatch_keyset_with_ADInplaceOrView) {}

Draw draw_from_generator(const Operator& op, const Stack& arguments) {
  if (op.generator < 0) return {};
  auto* generator = at::get_generator_or_default<at::CUDAGeneratorImpl>(
      arguments[op.generator].toOptional<at::Generator>(), at::cuda::detail::getDefaultCUDAGenerator());
  std::lock_guard lock(generator->mutex_);
  at::PhiloxCudaState state = generator->philox_cuda_state(kOffsetStep);
  if (!state.captured_) return {state.seed_.val, state.offset_.val};
  return {0, state.offset_intragraph_, static_cast<const int64_t*>(host_address(state.seed_.ptr)),
          static_cast<const int64_t*>(host_address(state.offset_.ptr))};
}

void call_on_host(const Operator& op, Stack& stack, const Draw& draw) {
  PlainCpuScope scope;
  if (op.generator >= 0) stack[op.generator] = host_generator(draw);
  std::optional<at::ScalarType> narrow = narrow_type(op.rule, stack);
  narrow ? call_widened(op, stack, *narrow) : call_kernel(op, stack);
}

}  // namespace heddle::bridge
