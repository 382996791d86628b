#include "frontend/lenience.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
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

void select_conversions(Module& module) {
  using namespace Intrinsic;
  constexpr ID kInstructions[2][2][2] = {{{nvvm_f2i_rz, nvvm_f2ui_rz}, {nvvm_f2ll_rz, nvvm_f2ull_rz}},
                                         {{nvvm_d2i_rz, nvvm_d2ui_rz}, {nvvm_d2ll_rz, nvvm_d2ull_rz}}};
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (!call || !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID())) continue;
      Value* real = call->getArgOperand(0);
      bool is_double = real->getType()->isDoubleTy(), is_long = call->getType()->isIntegerTy(64);
      if (real->getType()->isVectorTy() || (!is_long && !call->getType()->isIntegerTy(32))) continue;
      IRBuilder<> builder(call);
      if (!is_double) real = builder.CreateFPCast(real, builder.getFloatTy());
      bool is_unsigned = call->getIntrinsicID() == Intrinsic::fptoui_sat;
      call->replaceAllUsesWith(builder.CreateIntrinsic(kInstructions[is_double][is_long][is_unsigned], real));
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
