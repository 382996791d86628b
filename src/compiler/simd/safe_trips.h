// Works out, ahead of a loop, for how many trips a test is sure to pass.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler::simd {

/// A test counts if it is made of values that no trip changes, and of *counters*: phis of the header that move by a
/// constant step.
///
/// Assumes that each phi in `steps()` moves as it says. Steps are guessed, so the loop must check them on each trip.
/// Ensures: what it emits has no effect and cannot trap, and its results are never poison.
class SafeTrips {
 public:
  /// Emits at the end of `ahead`, from which the loop of `blocks` is entered at `header`.
  SafeTrips(const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& blocks, llvm::BasicBlock& header, llvm::BasicBlock& ahead);

  /// Lowers `count()` to the trips on which `condition == wanted`. False if that cannot be told.
  bool require(llvm::Value* condition, bool wanted);
  /// An `i64`, which may be too low.
  llvm::Value* count() const { return count_; }
  const llvm::MapVector<llvm::PHINode*, llvm::APInt>& steps() const { return steps_; }

 private:
  /// `first + trip * step` in wrapping arithmetic, for as many trips as `limit`, if there is one.
  struct Line {
    llvm::Value* first;
    llvm::APInt step;
    llvm::Value* limit = nullptr;
    llvm::SmallVector<std::pair<llvm::PHINode*, llvm::APInt>, 1> counters;
  };

  std::optional<Line> line_of(llvm::Value* value, unsigned depth);
  std::optional<Line> line_of_counter(llvm::PHINode& phi);
  std::optional<Line> line_of_operation(llvm::Instruction& operation, unsigned depth);
  llvm::Value* trips_while(llvm::CmpInst::Predicate predicate, Line line, llvm::Value* bound);
  llvm::Value* least(llvm::Value* a, llvm::Value* b);
  void rely_on(const Line& line);

  const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& blocks_;
  llvm::BasicBlock &header_, &ahead_;
  llvm::IRBuilder<llvm::InstSimplifyFolder> b_;
  llvm::Value* count_;
  llvm::MapVector<llvm::PHINode*, llvm::APInt> steps_;
  llvm::DenseMap<llvm::Value*, Line> lines_;
};

}  // namespace heddle::compiler::simd
