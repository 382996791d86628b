#include "frontend/lenience.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {

using namespace llvm;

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
