#include "compiler/chain_products.h"

#include <llvm/IR/Module.h>

#include "abi/cooperation_abi.h"
#include "compiler/memory_operands.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool may_let_others_run(Instruction& instruction) {
  if (pointer_of(instruction)) return space_of(instruction) != Space::Parameter;
  auto* call = dyn_cast<CallInst>(&instruction);

  constexpr Primitive kOfOneWarp[] = {Primitive::Shuffle, Primitive::SyncWarp, Primitive::Ballot};
  return call && call->isConvergent() && !is_contained(kOfOneWarp, primitive_of(call));
}

void chain_in(BasicBlock& block) {
  std::array<Value*, abi::Product::kRegisters> held{};
  SmallVector<Instruction*> gets;
  for (Instruction& instruction : make_early_inc_range(block)) {
    auto primitive = primitive_of(&instruction);
    if (primitive == Primitive::GetRegister) {
      held[constant_operand(cast<CallInst>(instruction), 0)] = gets.emplace_back(&instruction);
    } else if (primitive == Primitive::PutRegister) {
      Value*& known = held[constant_operand(cast<CallInst>(instruction), 0)];
      if (std::exchange(known, instruction.getOperand(1)) == instruction.getOperand(1)) instruction.eraseFromParent();
    } else if (may_let_others_run(instruction)) {
      held.fill(nullptr);
    }
  }
  for (Instruction* get : gets)
    if (get->use_empty()) get->eraseFromParent();
}

}  // namespace

void chain_products(Module& module, const Options&) {
  for (Function& function : module)
    for (BasicBlock& block : function) chain_in(block);
}

}  // namespace heddle::compiler
