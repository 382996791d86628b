// In rejection sampling, every lane makes the same shuffles, but each after its own number of tries:
//
//   while (round < rounds) {
//     if ((v = draw()) >= limit) continue;      some lanes go to wait at the latch
//     v += __shfl_xor_sync(~0u, v, 1);          and their next warp operation is this very one
//     round++;
//   }
//
// So for each operation that has lanes waiting elsewhere, this finds the branches that parted them, and follows the
// waiting lanes to their own next operation. Only members count. Those of a tile, such as `0xff << (lane & 24)`, mostly
// branch alike, which shows in a plan for gangs as narrow as the tile.
#include "compiler/simd/late_members.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "abi/kernel_abi.h"
#include "compiler/simd/conditions.h"
#include "compiler/simd/paths.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// A divergent branch that decides whether a block runs.
struct Parting {
  Value* condition;
  bool is_taken;
  bool is_final;  ///< The lanes that it turns away are taken to have no more work of this kind.

  /// Whether the lanes that `other` lets through pass this too, if that is known.
  std::optional<bool> is_passed_after(const Parting& other, const DataLayout& layout) const {
    std::optional<bool> holds = isImpliedCondition(other.condition, condition, layout, other.is_taken);
    return holds ? std::optional(*holds == is_taken) : std::nullopt;
  }
};

bool compares_indices(const Plan& plan, Value* condition) {
  auto* test = dyn_cast<ICmpInst>(condition);
  return test && test->isRelational() &&
         none_of(test->operand_values(), [&](Value* side) { return plan.pattern(side).is_varying(); });
}

/// Whether a trip moves a side of `test` by less than a warp. Such a loop does not deal out an array among the lanes.
bool takes_short_steps(const Loop& loop, Value* test) {
  using namespace PatternMatch;
  SmallVector<Value*> terms(cast<User>(test)->operand_values());
  while (!terms.empty()) {
    auto* term = dyn_cast<Instruction>(terms.pop_back_val());
    const APInt* step = nullptr;
    if (!term || !loop.contains(term)) continue;
    if (isa<CastInst>(term) || is_addition(term)) append_range(terms, term->operand_values());
    if (isa<PHINode>(term) && term->getParent() == loop.getHeader() &&
        match(cast<PHINode>(term)->getIncomingValueForBlock(loop.getLoopLatch()),
              m_Add(m_Specific(term), m_APInt(step))))
      return step->abs().ult(abi::kWarpSize);
  }
  return false;
}

SmallVector<Parting> partings_before(const Plan& plan, Instruction& operation) {
  const BlockOrder& order = plan.order;
  BasicBlock* block = operation.getParent();
  unsigned position = order.position(block);
  SmallVector<Parting> partings;
  for (unsigned at = 0; at < order.end(); at++) {
    if (!plan.at(at).diverges) continue;
    auto* branch = cast<BranchInst>(order.block(at)->getTerminator());
    BasicBlock *taken = branch->getSuccessor(0), *not_taken = branch->getSuccessor(1);
    Value* condition = branch->getCondition();
    const Loop* loop = order.loop(at);
    bool leaves_loop = loop && loop->contains(block) && loop->isLoopExiting(branch->getParent());
    bool goes_back = order.position(taken) <= at || order.position(not_taken) <= at;
    bool goes_round =
        !goes_back && at < position && order.meeting_point(order.position(taken), order.position(not_taken)) > position;
    if (!leaves_loop && !goes_round) continue;
    bool is_past_bound = compares_indices(plan, condition) &&
                         (is_barrier(operation) || (leaves_loop && !takes_short_steps(*loop, condition)));
    partings.push_back({condition, order.dominators.dominates(BasicBlockEdge(branch->getParent(), taken), block),
                        is_past_bound || is_edge_test(plan, condition)});
  }
  return partings;
}

Value* members_of(CallInst& operation) {
  return is_barrier(operation) ? nullptr : operation.getArgOperand(operation.arg_size() - 1);
}

bool may_be_met_late(const Plan& plan, CallInst& operation) {
  const BlockOrder& order = plan.order;
  unsigned position = order.position(operation.getParent());
  if (plan.at(position).waiting.empty()) return false;
  SmallVector<Parting> partings = partings_before(plan, operation);
  if (partings.empty()) return false;

  const Loop* loop = order.loop(position);
  auto may_come_round = [&](const Parting& each) {
    return loop && !each.is_final && !loop->getOutermostLoop()->isLoopInvariant(each.condition);
  };
  auto may_admit_others = [&](const Parting& later) {
    auto is_ever = [&](bool passed) {
      return any_of(partings, [&](const Parting& each) {
        return later.is_passed_after(each, operation.getDataLayout()) == passed;
      });
    };
    return is_ever(false) || (!is_ever(true) && !later.is_final && !all_of(partings, std::mem_fn(&Parting::is_final)));
  };
  auto meets_it = [&](Instruction* next) {
    if (next == &operation) return any_of(partings, may_come_round);
    return cast<CallInst>(next)->getCalledOperand() == operation.getCalledOperand() &&
           any_of(partings_before(plan, *next), may_admit_others);
  };
  auto is_next = [&](Instruction& each) {
    return waits_for_others(each) || (&each == members_of(operation) && primitive_of(&each) == Primitive::ActiveMask);
  };
  return any_of(plan.at(position).waiting, [&](unsigned other) {
    return any_of(first_on_each_path(order, other, order.end(), is_next), meets_it);
  });
}

/// Plans for gangs that are tiles of a warp, made when they are first needed.
class TilePlans {
 public:
  explicit TilePlans(const Plan& whole) : whole_(whole) {}

  /// The plan for the narrowest tile that holds all of `members`, as far as that shows.
  const Plan& holding(Value* members) {
    if (auto* constant = dyn_cast<ConstantInt>(members); constant && !constant->isZero()) {
      unsigned lowest = constant->getValue().countr_zero(), highest = constant->getValue().logBase2();
      return of_width(1U << bit_width(lowest ^ highest));
    }
    for (unsigned width = whole_.context.layout.width; width > 1; width /= 2) {
      if (!of_width(width).pattern(members).is_uniform()) continue;
      // Of a tile that spans rows nothing is known, so the members may be that one's too.
      bool is_widest =
          of_width(2 * width).context.layout.follows_rows() || !of_width(width).context.layout.follows_rows();
      return is_widest ? of_width(width) : whole_;
    }
    return whole_;
  }

 private:
  const Plan& of_width(unsigned width) {
    if (width >= whole_.context.layout.width) return whole_;
    PatternContext context{Layout::consecutive(width, whole_.context.layout.block), whole_.context.frame_bytes};
    return plans_.try_emplace(width, whole_.order, context).first->second;
  }

  const Plan& whole_;
  std::map<unsigned, Plan> plans_;
};

}  // namespace

bool may_have_late_members(const Plan& plan) {
  TilePlans tiles(plan);
  for (unsigned position = 0; position < plan.order.end(); position++) {
    BasicBlock& block = *plan.order.block(position);
    auto first = find_if(block, waits_for_others);
    if (first == block.end() || is_product(*first)) continue;
    auto& operation = cast<CallInst>(*first);
    Value* members = members_of(operation);
    if (may_be_met_late(plan, operation) && (!members || may_be_met_late(tiles.holding(members), operation)))
      return true;
  }
  return false;
}

}  // namespace heddle::compiler::simd
