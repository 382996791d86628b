#include "frontend/wrapping_indices.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::frontend {
namespace {

using namespace llvm;
using namespace PatternMatch;

bool may_wrap(Value* index) {
  if (isa<TruncInst>(index)) return true;  // What is known of the wide sum says nothing of its low part.
  const APInt* constant = nullptr;
  return match(index, m_Add(m_Value(), m_APInt(constant))) && !cast<AddOperator>(index)->hasNoSignedWrap() &&
         (constant->getBitWidth() < 32 || !constant->isSignedIntN(25));
}

}  // namespace

void hide_wrapping_indices(Module& module) {
  for (Function& function : module)
    for (Instruction& extension : instructions(function))
      if (isa<SExtInst, ZExtInst>(extension) && may_wrap(extension.getOperand(0)) &&
          any_of(extension.users(), IsaPred<GetElementPtrInst, BinaryOperator>))
        extension.setOperand(0, new FreezeInst(extension.getOperand(0), "", extension.getIterator()));
}

}  // namespace heddle::frontend
