#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CFG.h>

#include "frontend/check/idioms.h"

namespace heddle::frontend::check {

using namespace llvm;

void rate_barriers(Function& function, ListedOperations& operations, bool is_whole_kernel) {
  SmallVector<std::pair<Instruction*, Operation>*> barriers;
  for (auto& each : operations)
    if (each.second.site.event == CheckEvent::Barrier && !each.second.is_left_to_ptx) barriers.push_back(&each);
  if (barriers.empty()) return;

  // The nesting is the number of branches that decide whether it is reached.
  DominatorTree dominators(function);
  PostDominatorTree post_dominators(function);
  DenseMap<BasicBlock*, size_t> barriers_before;
  df_iterator_default_set<BasicBlock*> leading_to_barrier;
  for (auto* barrier : barriers) {
    BasicBlock* block = barrier->first->getParent();
    for (DomTreeNode* node = dominators[block]; node && node->getIDom(); node = node->getIDom())
      barrier->second.site.detail += !post_dominators.dominates(node->getBlock(), node->getIDom()->getBlock());
    for (BasicBlock* later : depth_first(block)) ++barriers_before[later];
    for (BasicBlock* predecessor : predecessors(block))
      for ([[maybe_unused]] BasicBlock* earlier : inverse_depth_first_ext(predecessor, leading_to_barrier)) continue;
  }

  for (auto& [instruction, operation] : operations) {
    BasicBlock* block = instruction->getParent();
    auto follows = [&](auto* barrier) {
      return barrier->first->getParent() == block && instruction->comesBefore(barrier->first);
    };
    if (is_whole_kernel && operation.site.flags & abi::kSiteWrites && barriers_before[block] == barriers.size() &&
        !leading_to_barrier.contains(block) && none_of(barriers, follows))
      operation.site.flags |= abi::kSiteFinishes;
  }
}

}  // namespace heddle::frontend::check
