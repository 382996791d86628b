// A gang always runs the earliest block, in the BlockOrder, at which it has lanes. Lanes therefore reconverge as
// soon as they can. This file works out at compile time where lanes *may* be waiting (partial linearisation, after
// Moll and Hack, 2018):
//
//   a uniform branch     goes to its target, unless an earlier block has lanes waiting
//   a divergent branch   leaves lanes waiting at both targets, and goes to the earliest waiting block
//   a back edge          is taken while any lane wants it; the rest wait at the loop's exits
//
// The same facts give divergence. A phi is varying if lanes can arrive at its block while others already wait there,
// which in LCSSA form also covers values that lanes carry out of a loop on different trips.
//
//   A: if (x[t] > 0)              diverges
//   B:   if (n > 9) C: ...        uniform, so a real branch; lanes wait at D
//   D: v = phi(...)               varying, since lanes come from B or C while those from A wait here
//
// One sweep in order settles everything but what back edges bring, so sweeps repeat until those bring nothing new.
#include "compiler/simd/plan.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "compiler/simd/lane_offsets.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// In instructions. A longer block is worth a test for an empty mask. No kernel of bench/workloads
/// changes at half or twice this.
constexpr size_t kLargestSpeculatedBlock = 10;

bool is_cheap_and_harmless(const BasicBlock& block) {
  return block.size() <= kLargestSpeculatedBlock && all_of(block, [](const Instruction& i) {
           return isa<PHINode, BranchInst>(i) || (!i.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&i));
         });
}

}  // namespace

Positions with(Positions positions, unsigned position) {
  auto* place = lower_bound(positions, position);
  if (place == positions.end() || *place != position) positions.insert(place, position);
  return positions;
}

Plan::Plan(const BlockOrder& order, const PatternContext& context)
    : order(order), context(context), carried_waiting_(order.end()), loses_lanes_(order.end()) {
  while (sweep()) continue;
}

Plan::~Plan() = default;

OffsetAnalysis& Plan::offsets() const {
  if (!offsets_) offsets_ = std::make_unique<OffsetAnalysis>(*this);
  return *offsets_;
}

LanePattern Plan::pattern(const Value* value) const {
  return isa<Instruction>(value) ? patterns_.lookup(value) : constant_pattern(*value);
}

bool Plan::sweep() {
  changed_ = false;
  blocks_.assign(order.end(), {});
  arriving_masks_.assign(order.end(), std::nullopt);
  for (unsigned position = 0; position < order.end(); position++) {
    for (unsigned exit : carried_waiting_[position]) blocks_[position].waiting = with(at(position).waiting, exit);
    choose_mask(position);
    infer_patterns(position);
    leave(position);
  }
  return changed_;
}

void Plan::choose_mask(unsigned position) {
  BlockPlan& plan = blocks_[position];
  unsigned twin = order.equivalent(position);
  plan.mask_source = loses_lanes_[position] ? position : arriving_masks_[position].value_or(position);
  if (twin != position && !at(twin).speculated) plan.mask_source = at(twin).mask_source;
  if (plan.mask_source != position || position == 0 || order.is_header(position)) return;

  // A loop is never entered or repeated without a lane, so that its uniform branches have real operands.
  BasicBlock* successor = order.block(position)->getSingleSuccessor();
  plan.speculated = successor && !order.loops.isLoopHeader(successor) && is_cheap_and_harmless(*order.block(position));
  plan.skippable = !plan.speculated;
  if (plan.skippable) go_to_first(plan.waiting, std::nullopt);
}

void Plan::infer_patterns(unsigned position) {
  for (Instruction& instruction : *order.block(position)) {
    if (isa<PHINode>(instruction) || instruction.getType()->isVoidTy()) continue;
    LanePattern inferred = infer_pattern(instruction, [&](const Value* value) { return pattern(value); }, context);
    patterns_[&instruction] = inferred;
  }
}

void Plan::flow_into(BasicBlock* from, BasicBlock* to) {
  unsigned source = order.position(from), target = order.position(to);
  bool joins_others = is_contained(at(source).waiting, target);
  for (PHINode& phi : to->phis()) {
    LanePattern incoming = joins_others ? LanePattern::varying() : pattern(phi.getIncomingValueForBlock(from));
    LanePattern& known = patterns_.try_emplace(&phi, incoming).first->second;
    LanePattern merged = order.is_header(target) ? either_trip(known, incoming) : either(known, incoming);
    changed_ |= target <= source && merged != known;
    known = merged;
  }
}

/// `mask_source` is given where the first block's mask is known to be that source's.
void Plan::go_to_first(const Positions& waiting, std::optional<unsigned> mask_source) {
  if (waiting.empty()) return;
  unsigned first = waiting.front();
  for (unsigned other : drop_begin(waiting)) blocks_[first].waiting = with(at(first).waiting, other);
  std::optional<unsigned>& arriving = arriving_masks_[first];
  arriving = mask_source && (!arriving || arriving == mask_source) ? *mask_source : first;
}

void Plan::leave(unsigned position) {
  BlockPlan& plan = blocks_[position];
  BasicBlock* block = order.block(position);
  auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  if (!branch) return go_to_first(plan.waiting, std::nullopt);
  plan.diverges = !block->getUniqueSuccessor() && !pattern(branch->getCondition()).is_uniform();

  Positions after_divergence = plan.waiting;
  for (BasicBlock* successor : successors(block)) {
    flow_into(block, successor);
    unsigned target = order.position(successor);
    if (target <= position) continue;
    Positions waiting = plan.diverges ? after_divergence : plan.waiting;
    if (target != order.end()) waiting = with(waiting, target);
    bool keeps_mask =
        !plan.speculated && !waiting.empty() && waiting.front() == target && !is_contained(plan.waiting, target);
    if (plan.diverges)
      after_divergence = waiting;
    else
      go_to_first(waiting, keeps_mask ? std::optional(plan.mask_source) : std::nullopt);
  }
  if (plan.diverges) go_to_first(after_divergence, std::nullopt);

  Loop* loop = order.loop(position);
  if (!loop || loop->getLoopLatch() != block) return;
  unsigned header = order.position(loop->getHeader());
  for (unsigned exit : after_divergence) {
    if (is_contained(at(header).waiting, exit)) continue;
    carried_waiting_[header] = with(carried_waiting_[header], exit);
    changed_ = true;
  }
  if (!loses_lanes_[header] && (plan.diverges || plan.mask_source != at(header).mask_source))
    changed_ = loses_lanes_[header] = true;
}

}  // namespace heddle::compiler::simd
