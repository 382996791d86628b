#include "frontend/lenience.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {

using namespace llvm;

void saturate_conversions(Module& module) {
  for (Function& function : module)
    for (Instruction& conversion : make_early_inc_range(instructions(function))) {
      Type* type = conversion.getType();
      if (!isa<FPToSIInst, FPToUIInst>(conversion) || !type->isIntegerTy() || type->getIntegerBitWidth() > 64) continue;
      IRBuilder<> builder(&conversion);
      Value* saturated = builder.CreateIntrinsic(
          type->getIntegerBitWidth() < 32 ? builder.getInt32Ty() : type,
          isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, conversion.getOperand(0));
      conversion.replaceAllUsesWith(builder.CreateTrunc(saturated, type));
      conversion.eraseFromParent();
    }
}

void restore_conversions(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (!call || !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()) ||
          !(call->getType()->isIntegerTy(32) || call->getType()->isIntegerTy(64)))
        continue;
      auto opcode = call->getIntrinsicID() == Intrinsic::fptosi_sat ? Instruction::FPToSI : Instruction::FPToUI;
      call->replaceAllUsesWith(IRBuilder<>(call).CreateCast(opcode, call->getArgOperand(0), call->getType()));
      call->eraseFromParent();
    }
}

void align_local_arrays(Module& module) {
  constexpr uint64_t kWidestAccess = 16;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (!variable) continue;
      uint64_t bytes = variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getFixed(kWidestAccess));
      variable->setAlignment(
          std::max(variable->getAlign(), Align(bit_floor(std::clamp<uint64_t>(bytes, 1, kWidestAccess)))));
    }
}

void compare_pointers_as_signed(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* test = dyn_cast<ICmpInst>(&instruction);
          test && test->isUnsigned() && test->getOperand(0)->getType()->isPointerTy())
        test->setPredicate(test->getSignedPredicate());
}

}  // namespace heddle::frontend
