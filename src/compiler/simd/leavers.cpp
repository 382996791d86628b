// Lanes that leave a loop wait at its exit until the last has left. In a tree sum,
//
//   for (half = n / 2; half > 0; half /= 2) {
//     if (t >= half) { scratch[t] = sum; return; }
//     __syncthreads();
//     sum += scratch[t + half];
//   }
//
// the store would come after every load of it. So the store's block is run within the loop, straight after its branch.
// LLVM may have merged it with the code after the loop, or with other ways out, which is why it is copied first.
#include "compiler/simd/leavers.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/kernel_abi.h"
#include "compiler/simd/paths.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Copies stop at this many times the kernel's size. Not tuned: it only bounds the time to compile.
constexpr size_t kMostGrowth = 4;

/// Whether no lane gets past it while others of its warp wait at something else.
bool holds_whole_warp(Instruction& instruction) {
  if (!waits_for_members(instruction)) return waits_for_others(instruction);
  auto& call = cast<CallInst>(instruction);
  return PatternMatch::match(call.getArgOperand(call.arg_size() - 1), PatternMatch::m_AllOnes());
}

bool writes_and_leaves(const BlockOrder& order, unsigned position, InstructionTest holds = holds_whole_warp) {
  return !reaches(order, position, holds) && reaches(order, position, writes_memory);
}

/// Whether the lanes at `other` write something that those at `position` will not, and may then leave. That is what
/// becomes of a `return` in an inlined function whose caller has more barriers.
bool writes_and_may_leave(const BlockOrder& order, unsigned position, unsigned other) {
  auto ends_thread = [&](Instruction& each) {
    auto is_end = [&](BasicBlock* next) { return order.position(next) == order.end(); };
    return each.isTerminator() && (isa<ReturnInst>(each) || any_of(successors(&each), is_end));
  };
  auto is_next = [](Instruction& each) { return writes_memory(each) || waits_for_others(each); };
  return any_of(
      first_on_each_path(order, other, order.meeting_point(position, other), is_next), [&](Instruction* next) {
        return writes_memory(*next) && reaches(order, order.position(next->getParent()), ends_thread, waits_for_others);
      });
}

/// Whether lanes that came by other ways would have met these at something that shows it.
bool has_meeting(const BlockOrder& order, BasicBlock* start) {
  return reaches(order, order.position(start), [&](Instruction& instruction) {
    auto* call = dyn_cast<CallInst>(&instruction);
    bool shows = instruction.isVolatile() || (call && call->isConvergent() && primitive_of(call) != Primitive::Event);
    return shows && !(start->getSinglePredecessor() && order.dominators.dominates(start, instruction.getParent()));
  });
}

struct WayOut {
  BasicBlock *from, *to;
  BasicBlock* header;  ///< Of the loop whose latch `from` is, if it is one.
};

SmallVector<WayOut> find_ways_out(const Plan& plan) {
  const BlockOrder& order = plan.order;
  SmallVector<WayOut> ways;
  for (unsigned position = 0; position < order.end(); position++) {
    BasicBlock* from = order.block(position);
    Instruction* branch = from->getTerminator();
    if (branch->getNumSuccessors() != 2 || (!plan.at(position).diverges && plan.at(position).waiting.empty())) continue;
    for (unsigned side : {0, 1}) {
      BasicBlock *to = branch->getSuccessor(side), *other = branch->getSuccessor(1 - side);
      if (writes_and_leaves(order, order.position(to)) && reaches(order, order.position(other), orders_memory) &&
          !has_meeting(order, to) && !is_contained(depth_first(to), from))
        ways.push_back({from, to, order.position(other) <= position ? other : nullptr});
    }
  }
  return ways;
}

/// Requires that the way does not lead back to its start, or the copy would use values before it made them.
BasicBlock* copy_all_after(const WayOut& way) {
  ValueToValueMapTy mapping;
  SmallVector<BasicBlock*> copies;
  for (BasicBlock* block : depth_first(way.to)) {
    copies.push_back(CloneBasicBlock(block, mapping, "", block->getParent()));
    mapping[block] = copies.back();
  }
  for (BasicBlock* copy : copies)
    for (PHINode& phi : copy->phis())
      phi.removeIncomingValueIf(
          [&](unsigned i) {
            return copy == copies[0] ? phi.getIncomingBlock(i) != way.from : !mapping.count(phi.getIncomingBlock(i));
          },
          false);
  remapInstructionsInBlocks(copies, mapping);
  way.to->removePredecessor(way.from, /*KeepOneInputPHIs=*/true);
  way.from->getTerminator()->replaceSuccessorWith(way.to, copies[0]);
  return copies[0];
}

}  // namespace

bool strands_leavers(const Plan& plan, unsigned position) {
  const BlockOrder& order = plan.order;
  auto sync = find_if(*order.block(position), orders_memory);
  return sync != order.block(position)->end() && any_of(plan.at(position).waiting, [&](unsigned other) {
           // Lanes that are no members of a `__syncwarp` may go on to one of their own.
           if (!holds_whole_warp(*sync)) return writes_and_leaves(order, other, waits_for_others);
           return writes_and_leaves(order, other) || writes_and_may_leave(order, position, other);
         });
}

Leavers separate_leavers(Function& kernel, std::array<uint32_t, 3> block) {
  if (none_of(instructions(kernel), orders_memory)) return {};
  BlockOrder order(kernel);
  Plan plan(order, {Layout::consecutive(abi::kWarpSize, block)});
  if (none_of(seq(order.end()), [&](unsigned position) { return strands_leavers(plan, position); })) return {};

  Leavers leavers;
  size_t largest = (1 + kMostGrowth) * kernel.getInstructionCount();
  for (const WayOut& way : find_ways_out(plan)) {
    if (kernel.getInstructionCount() > largest) break;
    leavers.insert(copy_all_after(way));
    if (way.header) SplitEdge(way.from, way.header);  // The back edge must come after the copy.
  }
  EliminateUnreachableBlocks(kernel, nullptr, /*KeepOneInputPHIs=*/true);
  return leavers;
}

}  // namespace heddle::compiler::simd
