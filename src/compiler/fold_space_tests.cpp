#include "compiler/fold_space_tests.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

/// 32 bits of index, scaled by the size of an element.
constexpr unsigned kStepBits = 44;

/// `seen` has the phis that are taken to be shared while their other inputs are followed.
bool is_shared(Value* address, SmallPtrSetImpl<Value*>& seen) {
  using namespace PatternMatch;
  auto* instruction = dyn_cast<Instruction>(address);
  if (!instruction) return false;
  if (primitive_of(instruction) == Primitive::SharedWindow) return true;
  auto holds = [&](Value* each) { return is_shared(each, seen); };
  if (isa<PHINode>(address)) return !seen.insert(address).second || all_of(instruction->operand_values(), holds);
  Value *a = nullptr, *b = nullptr;
  if (match(address, m_Select(m_Value(), m_Value(a), m_Value(b)))) return holds(a) && holds(b);
  if (match(address, m_And(m_Value(a), m_NegatedPower2()))) return holds(a);
  auto is_step = [&](Value* term) {
    return ComputeMaxSignificantBits(term, instruction->getDataLayout()) <= kStepBits;
  };
  if (match(address, m_Sub(m_Value(a), m_Value(b)))) return is_step(b) && holds(a);
  return match(address, m_AddLike(m_Value(a), m_Value(b))) && (is_step(b) ? holds(a) : is_step(a) && holds(b));
}

}  // namespace

void fold_space_tests(Module& module) {
  if (module.getNamedMetadata(kSpansClusterMetadata)) return;
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      SmallPtrSet<Value*, 8> seen;
      if (primitive_of(&instruction) != Primitive::IsShared || !is_shared(instruction.getOperand(0), seen)) continue;
      instruction.replaceAllUsesWith(ConstantInt::getTrue(instruction.getType()));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
