// The engine always resumes the lanes with the lowest position. For that to be lockstep, positions must follow a
// topological order in which a loop is one node: a lane that has left a loop then waits for those still in it. A stop
// at the end of each trip keeps a lane from coming round to the loop's top while others are further down its body.
//
//   for (...) {
//     if (odd) *cell = 1;     position 1     odd lanes stop before the volatile store, and go first
//     x = *cell;              position 2     even lanes wait here for them
//   }                         position 3
//   printf(...);              position 4     lanes that have left wait here for the rest
#include "compiler/coroutine/place_stops.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/memory_operands.h"
#include "compiler/single_latches.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using Functions = llvm::SetVector<const llvm::Function*>;

bool is_stop(const Instruction& instruction, const Functions& stopping) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call) return false;
  std::optional<Primitive> primitive = primitive_of(call);
  return primitive ? call->isConvergent() && primitive != Primitive::Exit
                   : stopping.contains(call->getCalledFunction());
}

/// Whether another thread may take it to mean that what the whole warp did before is done.
bool publishes(const Instruction& instruction) {
  using llvm::AtomicRMWInst;
  if (const auto* update = llvm::dyn_cast<AtomicRMWInst>(&instruction))
    return isReleaseOrStronger(update->getOrdering()) ||
           llvm::is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::And}, update->getOperation());
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return isReleaseOrStronger(swap->getSuccessOrdering());
  return instruction.isAtomic() && !llvm::isa<llvm::LoadInst>(instruction);  // A fence or a store.
}

bool has_stops(const BasicBlock& block, const Functions& stopping) {
  return llvm::any_of(
      block, [&](const Instruction& each) { return each.isVolatile() || publishes(each) || is_stop(each, stopping); });
}

Functions find_stopping_functions(const llvm::Module& module) {
  Functions stopping;
  for (const llvm::Function& function : module)
    if (llvm::any_of(function, [&](const BasicBlock& block) { return has_stops(block, stopping); }))
      stopping.insert(&function);
  for (size_t i = 0; i < stopping.size(); ++i)
    for (const llvm::User* call : stopping[i]->users()) stopping.insert(llvm::cast<Instruction>(call)->getFunction());
  return stopping;
}

std::vector<BasicBlock*> add_latches_to_stopping_loops(llvm::Function& function, const Functions& stopping) {
  llvm::CycleInfo loops;
  loops.compute(function);
  llvm::SetVector<const llvm::Cycle*> chosen;
  for (BasicBlock& block : function)
    if (has_stops(block, stopping))
      for (const llvm::Cycle* loop = loops.getCycle(&block); loop && chosen.insert(loop);)
        loop = loop->getParentCycle();
  return add_single_latches(chosen.getArrayRef());
}

/// A topological order with each loop's blocks together. Where that leaves a choice, it follows the program's text.
class BlockOrder {
 public:
  explicit BlockOrder(llvm::Function& function) {
    loops_.compute(function);
    function.renumberBlocks();
    append(nullptr, &function.getEntryBlock());
  }

  const std::vector<BasicBlock*>& blocks() const { return blocks_; }

 private:
  /// The child of `region` that holds `block`, or null if the block is the region's own.
  const llvm::Cycle* child_holding(const BasicBlock* block, const llvm::Cycle* region) const {
    const llvm::Cycle* loop = loops_.getCycle(block);
    if (loop == region) return nullptr;
    while (loop->getParentCycle() != region) loop = loop->getParentCycle();
    return loop;
  }

  /// Within `region`, a child loop is one node, named by its header.
  llvm::SmallVector<BasicBlock*> next_nodes(BasicBlock* node, const llvm::Cycle* region) const {
    llvm::SmallVector<BasicBlock*> targets, nodes;
    if (const llvm::Cycle* child = child_holding(node, region))
      child->getExitBlocks(targets);
    else
      llvm::append_range(targets, llvm::successors(node));
    for (BasicBlock* target : targets) {
      if (region && !region->contains(target)) continue;
      const llvm::Cycle* child = child_holding(target, region);
      nodes.push_back(child ? child->getHeader() : target);
    }
    llvm::sort(nodes, [](BasicBlock* a, BasicBlock* b) { return a->getNumber() < b->getNumber(); });
    return nodes;
  }

  void append(const llvm::Cycle* region, BasicBlock* start) {
    llvm::SmallPtrSet<BasicBlock*, 16> seen = {start};
    std::vector<std::pair<BasicBlock*, llvm::SmallVector<BasicBlock*>>> path = {{start, next_nodes(start, region)}};
    std::vector<BasicBlock*> postorder;
    while (!path.empty()) {
      if (path.back().second.empty()) {
        postorder.push_back(path.back().first);
        path.pop_back();
      } else if (BasicBlock* next = path.back().second.pop_back_val(); seen.insert(next).second) {
        path.emplace_back(next, next_nodes(next, region));
      }
    }
    for (BasicBlock* node : llvm::reverse(postorder)) {
      if (const llvm::Cycle* child = child_holding(node, region))
        append(child, node);
      else
        blocks_.push_back(node);
    }
  }

  llvm::CycleInfo loops_;
  std::vector<BasicBlock*> blocks_;
};

void number_stops(llvm::Function& function, const Functions& stopping, Stops& stops) {
  std::vector<BasicBlock*> added = add_latches_to_stopping_loops(function, stopping);
  llvm::SmallPtrSet<BasicBlock*, 8> latches(added.begin(), added.end());
  BlockOrder order(function);
  uint32_t position = 0;
  llvm::DominatorTree dominators(function);
  // For the end of each block, the last stop that lanes are sure to have waited for.
  llvm::DenseMap<const BasicBlock*, uint32_t> caught_up_with;
  for (BasicBlock* block : order.blocks()) {
    llvm::DomTreeNode* dominator = dominators[block]->getIDom();
    uint32_t caught_up = dominator ? caught_up_with.lookup(dominator->getBlock()) : 0;
    bool after_volatile = false;
    for (Instruction& instruction : *block) {
      bool ends_block = instruction.isTerminator();
      if (!ends_block && (!instruction.mayReadOrWriteMemory() || primitive_of(&instruction) == Primitive::FaultIf))
        continue;
      bool may_be_ahead = caught_up != position && pointer_of(instruction) && space_of(instruction) != Space::Parameter;
      uint32_t last = position;
      if (instruction.isVolatile() || publishes(instruction) || may_be_ahead ||
          (after_volatile && !primitive_of(&instruction)) || (ends_block && latches.contains(block)))
        stops.before[&instruction] = ++position;
      if (is_stop(instruction, stopping)) stops.at[&instruction] = ++position;
      if (position != last) caught_up = position;
      after_volatile = instruction.isVolatile();
    }
    caught_up_with[block] = caught_up;
  }
}

}  // namespace

Stops place_stops(llvm::Module& module) {
  Functions stopping = find_stopping_functions(module);
  Stops stops;
  for (llvm::Function& function : module)
    if (stopping.contains(&function)) number_stops(function, stopping, stops);
  return stops;
}

}  // namespace heddle::compiler
