// The gang's form of each of the thread's values, and the widening of arithmetic.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/simd/addresses.h"
#include "compiler/simd/gang.h"
#include "compiler/simd/prefetches.h"
#include "compiler/simd/traversal.h"

namespace heddle::compiler::simd {

/// The state that the widening of control flow, accesses and primitives shares. A uniform or affine value is kept as
/// scalars, and its vector is made again at each use, so that it never has to be saved across a barrier.
class GangValues {
 public:
  GangValues(const Plan& plan, const Frame& frame, const Traversal& traversal, Gang& gang, Isa isa)
      : plan(plan),
        layout(plan.context.layout),
        frame(frame),
        traversal(traversal),
        gang(gang),
        b(*gang.function, layout.width, isa) {}

  LanePattern pattern(const llvm::Value* value) const { return plan.pattern(value); }
  /// A uniform value, or what an affine one would be in the first lane of a segment.
  llvm::Value* base(llvm::Value* value, unsigned segment = 0);
  /// Whether an affine value really has its stride this time, in the lanes that were active where it was computed.
  llvm::Value* guard(llvm::Value* value);
  llvm::Value* vector(llvm::Value* value);
  /// Computes it here from its operands, so that a rare path pays for what only it needs.
  llvm::Value* vector_again(llvm::Instruction& instruction);
  /// The bits of the current mask for one segment.
  llvm::Value* segment_mask(unsigned segment);

  void define_bases(llvm::Instruction& instruction, Values bases) { forms_[&instruction].bases = std::move(bases); }
  /// A guarded counter is its bases while `guard` holds, and otherwise `vector`.
  void define_counter(llvm::PHINode& phi, Values bases, llvm::Value* guard, llvm::Value* vector) {
    forms_[&phi] = {std::move(bases), guard, vector};
  }
  /// The vector whose segments start at `bases` and go on by `stride`.
  llvm::Value* spread(llvm::ArrayRef<llvm::Value*> bases, int64_t stride);
  /// Also for a uniform value, which is then read from lane 0.
  void define_vector(llvm::Instruction& instruction, llvm::Value* vector);
  /// Also for a varying value, which is then a splat.
  void define_scalar(llvm::Instruction& instruction, llvm::Value* scalar);
  /// For an instruction with no side effect.
  void widen_arithmetic(llvm::Instruction& instruction);

  const Plan& plan;
  const Layout& layout;
  const Frame& frame;
  const Traversal& traversal;
  Gang& gang;
  LaneBuilder b;
  Prefetcher prefetcher{*this};
  llvm::Value* mask = nullptr;  ///< The active lanes. It is empty only in a speculated block.

 private:
  struct Form {
    Values bases;
    llvm::Value* guard = nullptr;
    llvm::Value* vector = nullptr;
  };
  using Recomputed = llvm::SmallDenseMap<llvm::Value*, llvm::Value*>;

  llvm::Value* vector(llvm::Value* value, Recomputed& recomputed);
  llvm::Value* vector_of_bases(llvm::Value* value);
  llvm::Value* compute_vector(llvm::Instruction& instruction, Recomputed& recomputed);
  llvm::Value* compute_base(llvm::Instruction& instruction, unsigned segment);

  void excuse_inactive_lanes(llvm::Instruction& instruction);
  llvm::Value* is_not_clamped(llvm::MinMaxIntrinsic& clamp, unsigned segment);
  bool is_ring(llvm::Instruction& remainder) const;
  llvm::Value* stays_in_row(llvm::Instruction& division, unsigned segment);
  llvm::Value* does_not_wrap(llvm::Instruction& instruction, unsigned segment);

  llvm::DenseMap<const llvm::Value*, Form> forms_;
};

}  // namespace heddle::compiler::simd
