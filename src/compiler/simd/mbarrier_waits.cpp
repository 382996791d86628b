// A plan knows only where lanes *may* wait. In the kernels that use mbarriers they seldom do:
//
//   if (t == 0) {                   one lane, so none waits at the end of its loop
//     wait(empty);  load(full);
//   } else if (t >= 128) {
//     wait(full);  wgmma;           a whole warp, or it could not multiply
//     arrive(empty);
//   }
//
// And where the roles go by the thread's index, as here, a warp has only one of them.
#include "compiler/simd/mbarrier_waits.h"

#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/lane_offsets.h"
#include "compiler/simd/paths.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

using FactVisitor = function_ref<void(Value* condition, bool truth)>;

void split_fact(Value* condition, bool truth, FactVisitor visit) {
  using namespace PatternMatch;
  Value *a = nullptr, *b = nullptr;
  visit(condition, truth);
  if (match(condition, m_Not(m_Value(a)))) return split_fact(a, !truth, visit);
  if (truth ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
            : match(condition, m_LogicalOr(m_Value(a), m_Value(b))))
    for (Value* part : {a, b}) split_fact(part, truth, visit);
}

/// Tells of the conditions that hold for every thread that comes to `block`.
void each_fact(const Plan& plan, BasicBlock* block, FactVisitor visit) {
  const DominatorTree& dominators = plan.order.dominators;
  for (auto* node = dominators[block]; node->getIDom(); node = node->getIDom()) {
    auto* branch = dyn_cast<BranchInst>(node->getIDom()->getBlock()->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    for (unsigned side : {0, 1})
      if (dominators.dominates(BasicBlockEdge(branch->getParent(), branch->getSuccessor(side)), node->getBlock()))
        split_fact(branch->getCondition(), side == 0, visit);
  }
}

/// Whether `condition == truth` in at most one lane.
bool picks_one_lane(const Plan& plan, Value* condition, bool truth) {
  using namespace PatternMatch;
  Value *a = nullptr, *b = nullptr;
  CmpPredicate predicate;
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
  bool found = false;
  each_fact(plan, plan.order.dominators.findNearestCommonDominator(first, second),
            [&](Value* condition, bool truth) { found |= picks_one_lane(plan, condition, truth); });
  return found;
}

/// For each gang, the lanes that may come to all of `blocks`, to judge by their indices.
SmallVector<uint32_t, 32> lanes_at(const Plan& plan, ArrayRef<BasicBlock*> blocks) {
  SmallVector<uint32_t, 32> lanes(std::max(plan.context.layout.gangs(), 1U), ~0U);
  for (BasicBlock* block : blocks)
    each_fact(plan, block, [&](Value* condition, bool truth) { plan.offsets().narrow(lanes, condition, truth); });
  return lanes;
}

/// Whether a gang has a lane of each set, and they are not the same lane.
bool share_a_gang(ArrayRef<uint32_t> these, ArrayRef<uint32_t> those) {
  return any_of(zip_equal(these, those), [](auto pair) {
    auto [a, b] = pair;
    return a && b && !std::has_single_bit(a | b);
  });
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
  const auto waiters = lanes_at(plan, {order.block(position)});
  auto releases = [&](Instruction& each) {
    return writes_memory(each) && (is_update(each) || each.isAtomic() || each.isVolatile()) && !is_made_by_all(each) &&
           share_a_gang(waiters, lanes_at(plan, {order.block(other), each.getParent()}));
  };
  return reaches(order, other, releases,
                 [&](Instruction& each) { return waits_for_others(each) || is_made_by_all(each); });
}

}  // namespace heddle::compiler::simd
