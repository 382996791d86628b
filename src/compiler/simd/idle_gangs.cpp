#include "compiler/simd/idle_gangs.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// The test of a thread's index comes first in its region, or soon after.
constexpr unsigned kMostSteps = 100;

/// Follows the gang with this index, folding what is constant.
bool is_idle(const Gang& gang, const Region& region, unsigned index) {
  Value* column = gang.argument(GangArgument::Column);
  SmallDenseMap<Value*, Constant*> known{{column, ConstantInt::get(column->getType(), index)}};
  auto constant = [&](Value* value) { return isa<Constant>(value) ? cast<Constant>(value) : known.lookup(value); };
  Instruction* next = &region.blocks[0]->front();
  for (unsigned step = 0; step < kMostSteps && !next->mayHaveSideEffects(); step++) {
    if (auto* branch = dyn_cast<BranchInst>(next)) {
      auto* truth = branch->isConditional() ? dyn_cast_or_null<ConstantInt>(constant(branch->getCondition())) : nullptr;
      if (branch->isConditional() && !truth) return false;
      BasicBlock* target = branch->getSuccessor(truth && truth->isZero());
      if (target == region.blocks[0] || !is_contained(region.blocks, target)) return true;
      next = &target->front();
      continue;
    }
    if (next->isTerminator()) return isa<ReturnInst>(next);
    auto operands = map_to_vector(next->operand_values(), constant);
    if (!isa<PHINode>(next) && !is_contained(operands, nullptr))
      known[next] = ConstantFoldInstOperands(next, operands, next->getDataLayout());
    next = next->getNextNode();
  }
  return false;
}

}  // namespace

unsigned count_busy_gangs(const Gang& gang, const Region& region, unsigned gangs) {
  while (gangs > 1 && is_idle(gang, region, gangs - 1)) gangs--;
  return gangs;
}

}  // namespace heddle::compiler::simd
