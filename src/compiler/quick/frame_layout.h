// Puts a function's blocks in an order, and gives each of its values a slot in one frame.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace heddle::compiler::quick {

/// The frame starts with an `abi::QuickFrame`, which holds the arguments. Values that are never alive together share a
/// slot, so that the frame of a long kernel stays in the cache.
///
/// Requires: an `abi::RunBlocks` with no unreachable block, whose allocas are all static.
/// Ensures: a phi's slot may be written at the end of any of its predecessors, once the way to it is sure. It is then
/// the slot of no other value that the predecessor passes on.
class FrameLayout {
 public:
  explicit FrameLayout(llvm::Function& function);

  /// Each block comes after those that dominate it.
  const std::vector<llvm::BasicBlock*>& blocks() const { return blocks_; }
  /// The blocks that some branch goes back to. Every cycle has one.
  const std::vector<llvm::BasicBlock*>& loop_heads() const { return loop_heads_; }

  /// Of an argument or an instruction. An alloca's slot holds the address of its `storage`.
  uint32_t slot(const llvm::Value* value) const { return slots_.at(value); }
  uint32_t storage(const llvm::AllocaInst* variable) const { return storage_.at(variable); }
  uint64_t bytes() const { return bytes_; }

  /// Includes all the instructions of other blocks whose values are needed at the start of `block`.
  std::vector<llvm::Instruction*> kept_at(const llvm::BasicBlock* block) const;

 private:
  /// Positions count instructions, in the order of `blocks_`.
  struct Span {
    uint32_t first, last;
  };
  struct Life {
    llvm::Instruction* value;
    uint32_t made;
    Span span;
  };
  struct Loop {
    Span span;
    const Loop* outer = nullptr;
  };

  void find_loops();
  Span life_of(llvm::Instruction& value) const;
  void assign_slots();
  uint32_t allot(uint64_t bytes, llvm::Align alignment);

  const llvm::DataLayout& data_;
  std::vector<llvm::BasicBlock*> blocks_, loop_heads_;
  llvm::DenseMap<const llvm::BasicBlock*, Span> block_spans_;
  llvm::DenseMap<const llvm::Instruction*, uint32_t> positions_;
  std::vector<Loop> loops_;
  std::vector<const Loop*> innermost_;  ///< By position.
  std::vector<Life> lives_;
  llvm::DenseMap<const llvm::Value*, uint32_t> slots_, storage_;
  uint64_t bytes_;
};

}  // namespace heddle::compiler::quick
