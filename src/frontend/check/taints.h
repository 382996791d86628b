// Gives each value that may be undefined a second value, its taint (abi/check_abi.h), which says whether it is.
//
// Undefined values start at loads and shuffles. They may be copied and even computed with, as the idle lanes of a
// reduction do. The caller decides where one counts as used.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle::frontend::check {

class Taints {
 public:
  /// `taint` is an `i32` that is known before `load`.
  void add_load(llvm::Instruction& load, llvm::Value* taint);
  /// A lane gets `taint` if the lane that it reads takes no part.
  void add_shuffle(llvm::CallInst& shuffle, uint32_t taint);
  /// A `wgmma`, whose sums get `abi::kProductTaint`. One that is not given here only makes the test more lenient.
  void add_product(llvm::CallInst& assembly);
  /// An access to a local array, whose elements then carry their taints, if all its accesses are given here.
  void add_local_access(llvm::Instruction& access, llvm::AllocaInst& array, llvm::Value* offset);

  /// Follows the sources through the function. `candidates` are the local arrays whose address goes nowhere else.
  void propagate(llvm::Function& function, const llvm::SmallPtrSetImpl<llvm::AllocaInst*>& candidates);

  /// Null for a value that is always defined.
  llvm::Value* of(llvm::Value* value) const { return taints_.lookup(value); }

  /// Whether a local array's address is only used to load, store and clear whole words.
  static bool can_shadow(llvm::AllocaInst& array);

 private:
  struct LocalAccess {
    llvm::AllocaInst* array;
    llvm::Value* offset;
  };

  void find_suspects(const llvm::SmallPtrSetImpl<llvm::AllocaInst*>& candidates);
  void create_shadow(llvm::AllocaInst& array, llvm::AllocaInst*& shadow);
  llvm::Value* compute(llvm::IRBuilder<>& builder, llvm::Instruction& instruction);
  llvm::Value* compute_shuffle(llvm::IRBuilder<>& builder, llvm::CallInst& shuffle, uint32_t taint);
  void mirror(llvm::IRBuilder<>& builder, llvm::Instruction& access, const LocalAccess& local);
  llvm::Value* or_zero(llvm::Value* value) const;

  llvm::DenseMap<llvm::Value*, llvm::Value*> taints_;
  llvm::DenseMap<llvm::Instruction*, uint32_t> shuffles_;
  llvm::MapVector<llvm::Instruction*, LocalAccess> local_accesses_;
  llvm::MapVector<llvm::AllocaInst*, llvm::AllocaInst*> shadows_;
  llvm::SetVector<llvm::Instruction*> suspects_;
  llvm::AllocaInst* product_count_ = nullptr;
};

}  // namespace heddle::frontend::check
