#include "frontend/kernel_annotations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>

#include "support/gpu_models.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

/// The fields of an entry of `llvm.global.annotations`.
constexpr unsigned kSubject = 0, kText = 1, kArguments = 4;

/// One that is not a positive integer is 0.
std::vector<std::string> numbers_in(const Value* arguments) {
  std::vector<std::string> numbers;
  const auto* record = dyn_cast<GlobalVariable>(arguments->stripPointerCasts());
  for (unsigned index = 0; record && index < record->getValueType()->getStructNumElements(); ++index) {
    const auto* number = dyn_cast<ConstantInt>(record->getInitializer()->getAggregateElement(index));
    numbers.push_back(std::to_string(number ? std::max<int64_t>(number->getSExtValue(), 0) : 0));
  }
  return numbers;
}

Status apply(Function& kernel, StringRef annotation, std::vector<std::string> numbers, int capability) {
  bool is_cluster = annotation == "heddle.cluster_dims";
  if (!is_cluster && annotation != "heddle.maxnreg") return {};
  auto wrong = [&](const std::string& reason) {
    return Status::error(std::string(is_cluster ? "`__cluster_dims__`" : "`__maxnreg__`") + " on `" +
                         demangle(kernel.getName()) + "` " + reason);
  };
  if (kernel.getCallingConv() != CallingConv::PTX_Kernel) return wrong("is only for a __global__ function");
  if (numbers.size() > 3 || is_contained(numbers, "0"))
    return wrong(is_cluster ? "takes up to three positive integers" : "takes a positive integer");
  if (!is_cluster) return kernel.addFnAttr("nvvm.maxnreg", numbers[0]), Status();
  if (capability < models::kFirstWithClusters) return wrong("needs compute capability 9.0; build with -arch=sm_90");
  // To LLVM, a shape of zeros leaves it to the launch.
  numbers.resize(3, numbers.empty() ? "0" : "1");
  kernel.addFnAttr("nvvm.cluster_dim", join(numbers, ","));
  return {};
}

}  // namespace

Status apply_kernel_annotations(Module& module, int capability) {
  GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations) return {};
  for (const Use& use : annotations->getInitializer()->operands()) {
    auto* entry = cast<Constant>(use.get());
    auto* function = dyn_cast<Function>(entry->getOperand(kSubject)->stripPointerCasts());
    if (StringRef text; function && getConstantStringInfo(entry->getOperand(kText), text))
      HEDDLE_TRY(apply(*function, text, numbers_in(entry->getOperand(kArguments)), capability));
  }
  annotations->eraseFromParent();
  return {};
}

}  // namespace heddle::frontend
