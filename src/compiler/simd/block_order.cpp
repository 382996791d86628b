// A gang always runs the earliest block at which it has lanes, so this order decides where lanes meet again.
//
//   A: for (...) {
//   B:   if (found) { X: note(); break; }
//   C: }
//   D: use();
//
// The order is A B C X D: lanes that break wait at X until the loop is done, and all meet at D. X has no place between
// B and C, or it would run once for each trip on which a lane left. D is *equivalent* to the block before A, so it
// takes that block's mask and needs none of its own.
#include "compiler/simd/block_order.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Reverse post-order numbers. Of two successors, the one that leads to no barrier is first, then the one that is
/// first in the source.
DenseMap<BasicBlock*, int> topological_ranks(Function& kernel) {
  df_iterator_default_set<BasicBlock*> before_barrier;
  DenseMap<BasicBlock*, int> source_order, ranks;
  int count = 0;
  for (BasicBlock& block : kernel) {
    source_order[&block] = count++;
    if (any_of(block, orders_memory))
      for ([[maybe_unused]] BasicBlock* reached : inverse_depth_first_ext(&block, before_barrier)) continue;
  }
  auto lateness = [&](BasicBlock* block) { return std::pair(before_barrier.contains(block), source_order[block]); };
  SmallVector<BasicBlock*> path = {&kernel.getEntryBlock()};
  ranks[path.back()] = 0;
  while (!path.empty()) {
    BasicBlock* next = nullptr;
    for (BasicBlock* successor : successors(path.back()))
      if (!ranks.contains(successor) && (!next || lateness(successor) > lateness(next))) next = successor;
    ranks[next ? next : path.back()] = next ? 0 : count--;
    next ? path.push_back(next) : path.pop_back();
  }
  return ranks;
}

}  // namespace

bool is_barrier(const Instruction& instruction) {
  auto primitive = primitive_of(&instruction);
  return primitive == Primitive::Barrier || primitive == Primitive::BarrierCount ||
         primitive == Primitive::BarrierArrive;
}

bool orders_memory(const Instruction& instruction) {
  return is_barrier(instruction) || primitive_of(&instruction) == Primitive::SyncWarp;
}

BlockOrder::BlockOrder(Function& kernel, const Leavers& leavers) : dominators(kernel), loops(dominators) {
  arrange(kernel, leavers);
  find_post_dominators();
}

// A pre-order walk of the dominator tree, in which a block that follows a loop hangs from the loop's header.
void BlockOrder::arrange(Function& kernel, const Leavers& leavers) {
  DenseMap<BasicBlock*, int> ranks = topological_ranks(kernel);
  DenseMap<BasicBlock*, SmallVector<BasicBlock*>> children;
  for (BasicBlock& block : drop_begin(kernel)) {
    if (isa<ReturnInst>(block.front())) continue;
    BasicBlock* parent = dominators[&block]->getIDom()->getBlock();
    Loop* left = leavers.contains(&block) ? nullptr : loops.getLoopFor(parent);
    for (; left && !left->contains(&block); left = left->getParentLoop()) parent = left->getHeader();
    children[parent].push_back(&block);
  }
  SmallVector<BasicBlock*> stack = {&kernel.getEntryBlock()};
  while (!stack.empty()) {
    BasicBlock* block = stack.pop_back_val();
    positions_[block] = blocks_.size();
    blocks_.push_back(block);
    Loop* around = loops.getLoopFor(block);
    auto lateness = [&](BasicBlock* child) {
      return std::tuple(!leavers.contains(child), around && !around->contains(child), ranks[child]);
    };
    sort(children[block], [&](BasicBlock* a, BasicBlock* b) { return lateness(a) > lateness(b); });
    append_range(stack, children[block]);
  }
}

unsigned BlockOrder::meeting_point(unsigned a, unsigned b) const {
  while (a != b) (a < b ? a : b) = post_dominators_[std::min(a, b)];
  return a;
}

// On the graph in which a back edge is replaced by edges to all of its loop's exits.
void BlockOrder::find_post_dominators() {
  post_dominators_.assign(end(), end());
  equivalents_.resize(end());
  std::iota(equivalents_.begin(), equivalents_.end(), 0);
  for (unsigned at = end(); at-- > 0;) {
    SmallVector<BasicBlock*> targets;
    for (BasicBlock* successor : successors(block(at)))
      position(successor) > at ? targets.push_back(successor) : loop(at)->getExitBlocks(targets);
    unsigned& meeting = post_dominators_[at];
    // Only a leaver lies before the latch of a loop that it leaves.
    auto ahead = [&](BasicBlock* target) { return position(target) > at ? position(target) : end(); };
    if (!targets.empty()) meeting = ahead(targets[0]);
    for (BasicBlock* target : targets) meeting = meeting_point(meeting, ahead(target));

    unsigned later = meeting;
    while (later != end() && loops.getLoopDepth(block(later)) > loops.getLoopDepth(block(at)))
      later = post_dominators_[later];
    if (later != end() && loop(later) == loop(at) && dominators.dominates(block(at), block(later)))
      equivalents_[later] = at;
  }
}

}  // namespace heddle::compiler::simd
