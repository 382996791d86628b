// The order in which a gang visits basic blocks when its lanes disagree.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace heddle::compiler::simd {

/// Blocks at which lanes start to leave the kernel. See `separate_leavers`.
using Leavers = llvm::SmallPtrSet<const llvm::BasicBlock*, 4>;

/// A topological order in which each loop, and each subtree of the dominator tree within a loop, is contiguous.
/// A loop therefore starts with its header and ends with its latch. Where there is a choice, a path that leaves
/// without meeting a barrier comes first, so that the threads that wait at the barrier see what it wrote.
/// Each of `leavers`, with all that follows it, comes straight after its predecessor, even if that is in a loop.
/// Blocks that only return are left out: they all have the position `end()`.
class BlockOrder {
 public:
  explicit BlockOrder(llvm::Function& kernel, const Leavers& leavers = {});

  unsigned end() const { return blocks_.size(); }
  llvm::BasicBlock* block(unsigned position) const { return blocks_[position]; }
  unsigned position(const llvm::BasicBlock* block) const { return positions_.lookup_or(block, end()); }
  llvm::Loop* loop(unsigned position) const { return loops.getLoopFor(block(position)); }
  bool is_header(unsigned position) const { return loops.isLoopHeader(block(position)); }

  /// The first position that every path from both `a` and `b` reaches without taking another trip of a loop.
  unsigned meeting_point(unsigned a, unsigned b) const;
  /// An earlier block that exactly the same threads run, as often; else `position` itself.
  unsigned equivalent(unsigned position) const { return equivalents_[position]; }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

 private:
  void arrange(llvm::Function& kernel, const Leavers& leavers);
  void find_post_dominators();

  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
  std::vector<unsigned> post_dominators_, equivalents_;
};

bool is_barrier(const llvm::Instruction& instruction);
/// A barrier or a `__syncwarp`: threads past it see what others wrote before they came to it, or left.
bool orders_memory(const llvm::Instruction& instruction);

}  // namespace heddle::compiler::simd
