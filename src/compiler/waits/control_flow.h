// Dominance and control dependence, for the study of loops that wait.
#pragma once

#include <llvm/Analysis/PostDominators.h>

#include <optional>

namespace heddle::compiler {

/// A function's control flow, of which the costly parts are worked out only if a loop has a watch.
class ControlFlow {
 public:
  explicit ControlFlow(llvm::Function& function) : function_(function) {}

  bool dominates(const llvm::BasicBlock* a, const llvm::BasicBlock* b) {
    if (!dominators_) dominators_.emplace(function_);
    return dominators_->dominates(a, b);
  }

  /// The branches that directly decide whether `block` runs.
  llvm::ArrayRef<llvm::Instruction*> deciders(const llvm::BasicBlock* block) {
    if (!deciders_) find_deciders();
    return (*deciders_)[block];
  }

 private:
  void find_deciders() {
    deciders_.emplace();
    llvm::PostDominatorTree tree(function_);
    for (llvm::BasicBlock& block : function_) {
      if (block.getUniqueSuccessor()) continue;
      for (llvm::BasicBlock* successor : llvm::successors(&block))
        for (auto* node = tree[successor]; node && node != tree[&block]->getIDom(); node = node->getIDom())
          (*deciders_)[node->getBlock()].push_back(block.getTerminator());
    }
  }

  llvm::Function& function_;
  std::optional<llvm::DominatorTree> dominators_;
  std::optional<llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<llvm::Instruction*, 2>>> deciders_;
};

}  // namespace heddle::compiler
