#include "compiler/flush_marks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// Code generation too drops arithmetic that it takes for an identity.
bool is_sure_to_flush(Value* value) {
  bool is_fma = match(value, m_Intrinsic<Intrinsic::fma>());
  if (!is_fma && !isa<BinaryOperator>(value)) return match(value, m_Sqrt(m_Value()));
  auto* arithmetic = cast<Instruction>(value);
  bool is_sum = is_contained({Instruction::FAdd, Instruction::FSub}, arithmetic->getOpcode());
  return none_of(arithmetic->operand_values(), [&](Value* operand) {
    if (is_fma) return match(operand, m_NegZeroFP());
    if (is_sum) return match(operand, m_AnyZeroFP());
    return match(operand, m_FPOne()) || match(operand, m_SpecificFP(-1));
  });
}

}  // namespace

void declare_flushing_mode(Module& module) {
  if (!module.getNamedMetadata(kFlushingModeMetadata)) return;
  for (Function& function : module)
    if (!function.isIntrinsic()) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

void drop_flush_marks(Module& module) {
  for (Function& function : module) {
    if (function.getIntrinsicID() != Intrinsic::canonicalize) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* mark = cast<CallInst>(user);
      Value* marked = mark->getArgOperand(0);
      bool is_flushed = is_sure_to_flush(marked);
      mark->replaceUsesWithIf(marked, [&](Use& use) { return is_flushed || is_sure_to_flush(use.getUser()); });
      if (mark->use_empty()) mark->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
