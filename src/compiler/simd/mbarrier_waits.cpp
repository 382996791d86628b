// A plan knows only where lanes *may* wait. In the kernels that use mbarriers they seldom do:
//
//   if (t == 0) {                   one lane, so none waits at the end of its loop
//     wait(empty);  load(full);
//   } else if (t >= 128) {
//     wait(full);  wgmma;           a whole warp, or it could not multiply
//     arrive(empty);
//   }
#include "compiler/simd/mbarrier_waits.h"

#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/paths.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Whether `condition == truth` in at most one lane.
bool picks_one_lane(const Plan& plan, Value* condition, bool truth) {
  using namespace PatternMatch;
  Value *a = nullptr, *b = nullptr;
  CmpPredicate predicate;
  if (match(condition, m_Not(m_Value(a)))) return picks_one_lane(plan, a, !truth);
  if (truth ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
            : match(condition, m_LogicalOr(m_Value(a), m_Value(b))))
    return picks_one_lane(plan, a, truth) || picks_one_lane(plan, b, truth);
  if (!match(condition, m_ICmp(predicate, m_Value(a), m_Value(b))) ||
      predicate != (truth ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE) || plan.context.layout.segments() > 1)
    return false;
  LanePattern left = plan.pattern(a), right = plan.pattern(b);
  if (!left.is_varying() && !right.is_varying())
    return left.stride != right.stride && !left.is_guarded() && !right.is_guarded();
  // `(x | y) == 0` is how LLVM joins two such tests.
  Value *x = nullptr, *y = nullptr;
  auto counts = [&](Value* term) { return plan.pattern(term).stride != 0 && !plan.pattern(term).is_guarded(); };
  return match(b, m_Zero()) && match(a, m_Or(m_Value(x), m_Value(y))) && (counts(x) || counts(y));
}

bool are_both_for_one_lane(const Plan& plan, BasicBlock* first, BasicBlock* second) {
  const DominatorTree& dominators = plan.order.dominators;
  for (auto* node = dominators[dominators.findNearestCommonDominator(first, second)]; node->getIDom();
       node = node->getIDom()) {
    auto* branch = dyn_cast<BranchInst>(node->getIDom()->getBlock()->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    for (unsigned side : {0, 1})
      if (dominators.dominates(BasicBlockEdge(branch->getParent(), branch->getSuccessor(side)), node->getBlock()) &&
          picks_one_lane(plan, branch->getCondition(), side == 0))
        return true;
  }
  return false;
}

}  // namespace

bool may_end_mbarrier_wait(const Plan& plan, unsigned position, unsigned other) {
  const BlockOrder& order = plan.order;
  unsigned meeting = order.meeting_point(position, other);
  if (are_both_for_one_lane(plan, order.block(position), order.block(other)) ||
      !first_on_each_path(order, position, meeting, is_product).empty())
    return false;
  auto is_update = [](Instruction& each) { return primitive_of(&each) == Primitive::UpdateMbarrier; };
  auto is_made_by_all = [&](Instruction& each) {
    unsigned at = order.position(each.getParent());
    return is_update(each) && plan.pattern(each.getOperand(0)).is_uniform() && meeting <= at &&
           plan.at(at).mask_source == plan.at(meeting).mask_source;
  };
  auto releases = [&](Instruction& each) {
    return writes_memory(each) && (is_update(each) || each.isAtomic() || each.isVolatile()) && !is_made_by_all(each);
  };
  return reaches(order, other, releases,
                 [&](Instruction& each) { return waits_for_others(each) || is_made_by_all(each); });
}

}  // namespace heddle::compiler::simd
