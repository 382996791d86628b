// Recognises the reads that lock-free code makes on purpose while other threads write, and rates barriers.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace heddle::frontend::check {

class Idioms {
 public:
  explicit Idioms(llvm::Function& function);

  /// A volatile read that only watches a flag, the first guess of a compare-and-swap loop, or a look at whether an
  /// atomic operation is worth making.
  bool is_deliberate(llvm::Instruction& read, llvm::Value* pointer, bool is_volatile) const;

  /// The number of branches that decide whether a block runs.
  unsigned nesting(llvm::BasicBlock& block);

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::optional<llvm::PostDominatorTree> post_dominators_;
  llvm::SmallVector<llvm::Instruction*> updates_;
};

}  // namespace heddle::frontend::check
