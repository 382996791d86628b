#include "compiler/simd/shorten_sweeps.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using namespace PatternMatch;

bool leaves_no_trace(const Loop& loop) {
  auto is_used_outside = [&](Instruction& value) {
    return any_of(value.users(), [&](User* user) { return !loop.contains(cast<Instruction>(user)); });
  };
  return none_of(loop.blocks(), [&](BasicBlock* block) { return any_of(*block, is_used_outside); }) &&
         none_of(*loop.getHeader(), std::mem_fn(&Instruction::mayHaveSideEffects)) &&
         none_of(*loop.getLoopLatch(), std::mem_fn(&Instruction::mayHaveSideEffects));
}

void shorten(const Loop& loop) {
  PHINode* index = loop.getCanonicalInductionVariable();
  ICmpInst* repeats = loop.getLatchCmpInst();
  BasicBlock *latch = loop.getLoopLatch(), *taken = nullptr, *not_taken = nullptr;
  CmpPredicate predicate;
  const APInt *bound = nullptr, *count = nullptr;
  if (!index || !repeats || !repeats->hasOneUse() || loop.getExitingBlock() != latch || latch == loop.getHeader() ||
      !match(repeats,
             m_SpecificICmp(CmpInst::ICMP_NE, m_Specific(index->getIncomingValueForBlock(latch)), m_APInt(count))) ||
      latch->getTerminator()->getSuccessor(0) != loop.getHeader() ||
      !match(loop.getHeader()->getTerminator(),
             m_Br(m_ICmp(predicate, m_Specific(index), m_APInt(bound)), taken, not_taken)) ||
      (taken != latch && not_taken != latch) || !leaves_no_trace(loop))
    return;
  ConstantRange works = ConstantRange::makeExactICmpRegion(predicate, *bound);
  if (taken == latch) works = works.inverse();
  works = works.intersectWith({APInt::getZero(count->getBitWidth()), *count});
  if (!works.isEmptySet() && works.getUnsignedMax().ult(*count))
    repeats->setOperand(1, ConstantInt::get(index->getType(), works.getUnsignedMax() + 1));
}

}  // namespace

void shorten_sweeps(Function& entry) {
  DominatorTree dominators(entry);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost()) shorten(*loop);
}

}  // namespace heddle::compiler::simd
