#include "frontend/half_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

struct HalfOperation {
  CallInst* call;
  std::string mnemonic, type;

  static std::optional<HalfOperation> of(Value* value) {
    auto* call = dyn_cast<CallInst>(value);
    auto* assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
    if (!assembly || assembly->hasSideEffects()) return std::nullopt;
    StringRef text = assembly->getAsmString();
    if (!text.consume_back(" $0, $1, $2;")) return std::nullopt;
    auto [mnemonic, type] = text.split('.');
    if (!is_contained({"add", "sub", "mul"}, mnemonic) || !is_contained({"f16", "f16x2"}, type) ||
        assembly->getConstraintString() != (type == "f16" ? "=h,h,h" : "=r,r,r") || !call->getType()->isIntegerTy() ||
        any_of(call->args(), [&](Value* operand) { return operand->getType() != call->getType(); }))
      return std::nullopt;
    return HalfOperation{call, mnemonic.str(), type.str()};
  }

  void replace(const std::string& text, ArrayRef<Value*> operands) const {
    std::string constraint = type == "f16" ? "h" : "r", constraints = "=" + constraint;
    for (size_t i = 0; i < operands.size(); i++) constraints += "," + constraint;
    auto* signature = FunctionType::get(call->getType(), SmallVector<Type*>(operands.size(), call->getType()), false);
    CallInst* settled = IRBuilder<>(call).CreateCall(InlineAsm::get(signature, text, constraints, false), operands);
    settled->setAttributes(AttributeList().addFnAttributes(
        call->getContext(), AttrBuilder(call->getContext(), call->getAttributes().getFnAttrs())));
    call->replaceAllUsesWith(settled);
    call->eraseFromParent();
  }
};

void fuse(const HalfOperation& sum) {
  for (unsigned side : {0, 1}) {
    std::optional<HalfOperation> product = HalfOperation::of(sum.call->getArgOperand(side));
    if (!product || product->mnemonic != "mul") continue;
    std::string text = formatv("fma.rn.{0} $0, $1, $2, $3;", sum.type);
    if (sum.mnemonic == "sub")
      text = formatv("{{.reg .b{0} negated; neg.{1} negated, {2}; fma.rn.{1} $0, {3};}", sum.type == "f16" ? 16 : 32,
                     sum.type, side == 0 ? "$3" : "$1", side == 0 ? "$1, $2, negated" : "negated, $2, $3");
    sum.replace(text,
                {product->call->getArgOperand(0), product->call->getArgOperand(1), sum.call->getArgOperand(1 - side)});
    return;
  }
}

}  // namespace

void fuse_half_products(Module& module, bool fuses) {
  auto for_each_operation = [&](function_ref<void(const HalfOperation&)> visit) {
    for (Function& function : module)
      for (Instruction& instruction : make_early_inc_range(instructions(function)))
        if (auto operation = HalfOperation::of(&instruction)) visit(*operation);
  };
  for_each_operation([&](const HalfOperation& operation) {
    if (fuses && operation.mnemonic != "mul") fuse(operation);
  });
  for_each_operation([](const HalfOperation& operation) {
    if (operation.call->use_empty()) return (void)operation.call->eraseFromParent();
    operation.replace(operation.mnemonic + ".rn." + operation.type + " $0, $1, $2;",
                      {operation.call->getArgOperand(0), operation.call->getArgOperand(1)});
  });
}

}  // namespace heddle::frontend
