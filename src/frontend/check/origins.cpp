#include "frontend/check/origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>

namespace heddle::frontend::check {
namespace {

using namespace llvm;

Value* strip_arithmetic(Value* pointer);

/// How many times an integer holds `pointer`, which the first pointer that is met sets. Another one spoils the count.
int count_pointers(Value* integer, Value*& pointer, int depth) {
  constexpr int kSpoilt = 1000, kDeepest = 8;
  auto* step = dyn_cast<Operator>(integer);
  if (!step || depth > kDeepest) return 0;
  auto operand = [&](unsigned index) { return count_pointers(step->getOperand(index), pointer, depth + 1); };
  switch (step->getOpcode()) {
    case Instruction::PtrToInt: {
      Value* found = strip_arithmetic(step->getOperand(0));
      if (!pointer) pointer = found;
      return pointer == found ? 1 : kSpoilt;
    }
    case Instruction::Add: return operand(0) + operand(1);
    case Instruction::Sub: return operand(0) - operand(1);
    case Instruction::And: {
      auto* mask = dyn_cast<ConstantInt>(step->getOperand(1));
      return mask && mask->isNegative() ? operand(0) : 0;
    }
    case Instruction::Trunc:
    case Instruction::ZExt: return operand(0);
    default: return 0;
  }
}

Value* strip_arithmetic(Value* pointer) {
  while (auto* step = dyn_cast<Operator>(pointer)) {
    Value* inner = nullptr;
    if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(step)) {
      pointer = step->getOperand(0);
    } else if (step->getOpcode() == Instruction::IntToPtr && count_pointers(step->getOperand(0), inner, 0) == 1) {
      return inner;
    } else {
      break;
    }
  }
  return pointer;
}

}  // namespace

SmallVector<Value*, 2> roots_of(Value* pointer) {
  SmallSetVector<Value*, 8> seen;
  SmallVector<Value*, 2> roots;
  seen.insert(strip_arithmetic(pointer));
  for (size_t i = 0; i < seen.size(); ++i) {
    if (auto* phi = dyn_cast<PHINode>(seen[i])) {
      for (Value* incoming : phi->incoming_values()) seen.insert(strip_arithmetic(incoming));
    } else if (auto* select = dyn_cast<SelectInst>(seen[i])) {
      seen.insert(strip_arithmetic(select->getTrueValue()));
      seen.insert(strip_arithmetic(select->getFalseValue()));
    } else {
      roots.push_back(seen[i]);
    }
  }
  return roots;
}

Value* generic_address(IRBuilderBase& builder, Value* pointer) {
  return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()), builder.getInt64Ty());
}

Value* Origins::address(IRBuilderBase& builder, Value* pointer) {
  if (auto roots = roots_of(pointer); roots.size() == 1) return generic_address(builder, roots[0]);
  auto* choice = cast<Instruction>(strip_arithmetic(pointer));
  if (Value* known = choices_.lookup(choice)) return known;
  IRBuilder<> there(choice);
  if (auto* select = dyn_cast<SelectInst>(choice)) {
    Value* if_true = address(there, select->getTrueValue());
    Value* chosen = there.CreateSelect(select->getCondition(), if_true, address(there, select->getFalseValue()));
    return choices_[choice] = chosen;
  }
  auto* phi = cast<PHINode>(choice);
  PHINode* merged = there.CreatePHI(there.getInt64Ty(), phi->getNumIncomingValues());
  choices_[choice] = merged;
  for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
    IRBuilder<> leaving(block->getTerminator());
    bool is_repeated = merged->getBasicBlockIndex(block) >= 0;
    merged->addIncoming(is_repeated ? merged->getIncomingValueForBlock(block) : address(leaving, incoming), block);
  }
  return merged;
}

}  // namespace heddle::frontend::check
