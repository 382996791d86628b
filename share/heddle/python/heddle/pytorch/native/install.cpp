// What ../bridge.py calls. Each function gives null, or the text of its failure.
#include "bridge.h"

namespace heddle::bridge {
namespace {

using Body = std::function<void(const c10::OperatorHandle&, Stack&)>;

struct Kernel : c10::OperatorKernel {
  explicit Kernel(Body body) : body(std::move(body)) {}
  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet, Stack* stack) { body(op, *stack); }
  Body body;
};

/// The dispatcher warns of each kernel that is overridden.
struct Silence : c10::WarningHandler {
  void process(const c10::Warning&) override {}
};

c10::OperatorHandle find(const char* name, const char* overload) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload);
}

void override_kernel(const c10::OperatorHandle& op, const char* key, Body body) {
  Silence silence;
  c10::WarningUtils::WarningHandlerGuard guard(&silence);
  auto kernel = c10::KernelFunction::makeFromBoxedFunctor(std::make_unique<Kernel>(std::move(body)));
  // It stays until the process ends.
  new c10::RegistrationHandleRAII(
      c10::Dispatcher::singleton().registerImpl(op.operator_name(), c10::parseDispatchKey(key), std::move(kernel),
                                                std::nullopt, nullptr, "registered by Heddle"));
}

bool has_only_float32(const c10::FunctionSchema& schema, const Stack& stack) {
  const IValue* value = stack.data() + stack.size() - schema.arguments().size();
  bool has_other = false;
  for (const c10::Argument& argument : schema.arguments()) {
    if (argument.real_type()->kind() == c10::TypeKind::ScalarTypeType) has_other |= value->toScalarType() != at::kFloat;
    for_each_tensor(*value++, [&](const Tensor& tensor) { has_other |= tensor.scalar_type() != at::kFloat; });
  }
  return !has_other;
}

template <class Action>
const char* attempt(const Action& action) {
  static std::string failure;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* heddle_start(bool has_checker) {
  is_checked = has_checker;
  return attempt(locate_device_memory);
}

const char* heddle_run_on_host(const char* name, const char* overload, const char* key, const Rule* rule) {
  return attempt([&] {
    Operator op(find(name, overload), *rule);
    auto* perform = op.name() == "aten::copy_" ? run_copy : run;
    override_kernel(op.handle, key, [=](const c10::OperatorHandle&, Stack& stack) { perform(op, stack); });
  });
}

/// For an operator whose kernel in Python only adapts other types than float32, and is slower than small work.
const char* heddle_run_float32_on_host(const char* name, const char* overload, const Rule* rule) {
  return attempt([&] {
    Operator op(find(name, overload), *rule);
    auto adapter =
        std::make_shared<c10::SafeKernelFunction>(op.handle.getComputedKernelForDispatchKey(c10::DispatchKey::CUDA));
    override_kernel(op.handle, "CUDA", [=](const c10::OperatorHandle& handle, Stack& stack) {
      if (has_only_float32(handle.schema(), stack)) return run(op, stack);
      adapter->callBoxed(handle, c10::DispatchKeySet(c10::DispatchKey::CUDA), &stack);
    });
  });
}

/// For an operator whose CPU kernel only calls other operators, and so takes tensors of any device.
const char* heddle_run_generic(const char* name, const char* overload) {
  return attempt([&] {
    override_kernel(find(name, overload), "CUDA", [](const c10::OperatorHandle& op, Stack& stack) {
      op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
    });
  });
}

const char* heddle_refuse(const char* name, const char* overload, const char* key) {
  return attempt([&] {
    override_kernel(find(name, overload), key, [](const c10::OperatorHandle& op, Stack&) {
      TORCH_CHECK_NOT_IMPLEMENTED(false, "heddle: PyTorch has `", op.operator_name(),
                                  "` only as machine code for a GPU, and Heddle has no equivalent; use another "
                                  "operator, or run this on a GPU");
    });
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace heddle::bridge
