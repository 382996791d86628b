// What a CPU kernel would let pass and a GPU does not. Tests match on PyTorch's messages, so these have its words.
#include "bridge.h"

namespace heddle::bridge {
namespace {

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string short_name(const Operator& op) { return op.name().substr(op.name().find("::") + 2); }

[[noreturn]] void refuse_device(const Operator& op, size_t argument, c10::Device wrong, c10::Device common) {
  TORCH_CHECK(!op.handle.hasTag(at::Tag::pointwise),
              "Expected all tensors to be on the same device, but found at least two devices, ", common, " and ", wrong,
              "!");
  TORCH_CHECK(false, "Expected all tensors to be on the same device, but got ",
              op.handle.schema().arguments()[argument].name(), " is on ", wrong, ", different from other tensors on ",
              common, " (when checking argument in method wrapper_CUDA_", short_name(op), ")");
}

}  // namespace

c10::Device check_arguments(const Operator& op, const Stack& arguments) {
  std::optional<c10::Device> common;
  for (const IValue& argument : arguments) {
    for_each_tensor(argument, [&](const Tensor& tensor) {
      if (common || !tensor.is_cuda()) return;
      common = tensor.device();
      TORCH_CHECK_NOT_IMPLEMENTED(!(op.rule.refused_types >> int(tensor.scalar_type()) & 1), '"', short_name(op),
                                  "_cuda\" not implemented for '", tensor.scalar_type(), "'");
    });
    if (!common && argument.isDevice() && argument.toDevice().has_index()) common = argument.toDevice();
  }
  if (!common) common.emplace(at::kCUDA, c10::cuda::current_device());
  for (size_t i = 0; i < arguments.size(); ++i) {
    for_each_tensor(arguments[i], [&](const Tensor& tensor) {
      if (tensor.device() == *common) return;
      bool is_scalar = tensor.dim() == 0 && !op.writes(i);
      if (!tensor.is_cpu() || !(is_scalar || op.rule.host_arguments >> i & 1))
        refuse_device(op, i, tensor.device(), *common);
    });
  }
  return *common;
}

bool synchronizes(const Operator& op, const Stack& arguments) {
  // How much a mask selects is known only once it has been read.
  bool selects_by_mask = false;
  if (!op.written && op.rule.host_arguments && arguments[1].isList() && arguments[1].isOptionalTensorList()) {
    for_each_tensor(arguments[1],
                    [&](const Tensor& index) { selects_by_mask |= index.is_cuda() && index.element_size() == 1; });
  }
  return op.rule.synchronizes || selects_by_mask;
}

bool is_device_assertion(const Operator& op, const c10::Error& error) {
  if (!op.rule.asserts) return false;
  if (op.name() == "aten::_assert_async") return !mentions(error.msg(), "is ambiguous");
  // The host checks dimensions, and indices into what is empty.
  if (mentions(error.msg(), "Dimension out of range") || mentions(error.msg(), "with size 0")) return false;
  for (const char* part : {"out of bounds", "out of range", "out of DATA bounds", "should be between 0 and 1",
                           "invalid multinomial distribution", "Index  of input", "Expected idx >= 0"})
    if (mentions(error.msg(), part)) return true;
  return false;
}

}  // namespace heddle::bridge
