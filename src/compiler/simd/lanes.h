// An IR builder that knows vectors of a gang's width, and masks.
#pragma once

#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/options.h"

namespace heddle::compiler::simd {

using Values = llvm::SmallVector<llvm::Value*, 2>;

/// `hint` is the name of one of LLVM's `llvm.loop` properties.
void set_loop_hint(llvm::Instruction* back_edge, llvm::StringRef hint);

/// A *mask* is an integer with a bit for each lane. It is cheap to test, combine and save on every CPU, and becomes
/// a vector of `i1`, a *predicate*, only where an instruction needs one.
class LaneBuilder : public llvm::IRBuilder<llvm::TargetFolder> {
 public:
  LaneBuilder(llvm::Function& function, unsigned width, Isa isa);

  llvm::BasicBlock* new_block(const llvm::Twine& name = "");
  /// An alloca in the entry block.
  llvm::AllocaInst* variable(llvm::Type* type);

  llvm::VectorType* vector_type(llvm::Type* element) const { return llvm::FixedVectorType::get(element, width); }
  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(width, scalar); }
  /// `stride * (lane % period)` in each lane.
  llvm::Constant* steps(llvm::Type* element, int64_t stride, unsigned period) const;
  llvm::Value* slice(llvm::Value* vector, unsigned first, unsigned count);
  llvm::Value* concatenate(llvm::ArrayRef<llvm::Value*> vectors);

  /// Of four vectors, transposes the 4x4 square that each four lanes make.
  Values transpose_quads(llvm::ArrayRef<llvm::Value*> rows);

  llvm::IntegerType* mask_type() { return getIntNTy(width); }
  llvm::Constant* all_lanes() { return llvm::Constant::getAllOnesValue(mask_type()); }
  llvm::Constant* no_lanes() { return llvm::Constant::getNullValue(mask_type()); }
  llvm::Value* to_mask(llvm::Value* predicate);
  /// Also for the mask of a segment.
  llvm::Value* to_predicate(llvm::Value* mask);
  llvm::Value* both(llvm::Value* a, llvm::Value* b);
  llvm::Value* is_full(llvm::Value* mask) { return CreateICmpEQ(mask, all_lanes()); }
  /// The mask of the first `count` lanes, for any signed `i64`.
  llvm::Value* first_lanes(llvm::Value* count);
  llvm::Value* lane_count(llvm::Value* mask);
  /// For each lane, how many of the mask's come before it.
  llvm::Value* lanes_before(llvm::Value* mask);
  llvm::Value* last_lane(llvm::Value* mask);
  llvm::Value* blend(llvm::Value* mask, llvm::Value* active, llvm::Value* inactive);

  /// An if-else whose arms give values of the same types. A constant condition emits only its arm.
  Values choose(llvm::Value* condition, llvm::function_ref<Values()> likely, llvm::function_ref<Values()> unlikely);
  /// Marks the way that a branch nearly always goes.
  void expect(llvm::BranchInst* branch, bool condition);
  llvm::BranchInst* when(llvm::Value* condition, llvm::function_ref<void()> body);
  /// A loop from 0 up to `count`, which is at least 1. Returns its back edge, or null if `count` is the constant 1.
  llvm::Instruction* repeat(llvm::Value* count, llvm::function_ref<void(llvm::Value* index)> body);

  /// Gives `body` the lane's number and its element of each vector, and collects what it returns, if not null.
  using LaneBody = llvm::function_ref<llvm::Value*(llvm::Value* lane, llvm::ArrayRef<llvm::Value*> elements)>;
  /// A loop over the lanes of a mask that is not empty, in ascending order. Its body must not start another.
  llvm::Value* for_each_lane(llvm::Value* mask, llvm::ArrayRef<llvm::Value*> vectors, LaneBody body);
  /// The same for all lanes, unrolled.
  llvm::Value* for_all_lanes(llvm::ArrayRef<llvm::Value*> vectors, LaneBody body);
  /// Writes a vector to the `index`th temporary, and returns the address of that.
  llvm::Value* spill(llvm::Value* vector, unsigned index);

  /// Room for any vector, in which nothing is ever kept. An access that is sent there still claims to be of its own
  /// `Memory`, so LLVM may move it past accesses to any other.
  llvm::Value* junk();
  /// Room for a structure that is passed to the runtime. All of one size share it.
  llvm::Value* record(size_t bytes);

  const unsigned width;
  const Isa target;

 private:
  llvm::Value* temporary(unsigned index);
  Values spill_all(llvm::ArrayRef<llvm::Value*> vectors);
  llvm::Type* visit_lane(llvm::Value* lane, llvm::ArrayRef<llvm::Value*> vectors, const Values& spilled, LaneBody body);
  llvm::Value* collect(llvm::Type* element);

  llvm::Function& function_;
  llvm::AllocaInst* junk_ = nullptr;
  llvm::DenseMap<llvm::Value*, llvm::Value*> masks_of_predicates_;
  llvm::SmallVector<llvm::AllocaInst*> temporaries_;
  llvm::SmallDenseMap<size_t, llvm::AllocaInst*> records_;
};

}  // namespace heddle::compiler::simd
