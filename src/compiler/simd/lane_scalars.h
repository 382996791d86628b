// A histogram's bins are updated a lane at a time. Reading each lane's input again as a scalar is faster than working
// out all the bins in a vector and taking that apart.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "compiler/simd/places.h"

namespace heddle::compiler::simd {

/// Computes values for single lanes of a full gang, at an update of shared memory.
///
/// Requires: the loads that are made again are plain, and this thread stores nothing global in between. Another thread
/// that did would be racing with the first load.
class LaneScalars {
 public:
  LaneScalars(GangValues& values, const ThreadAccess& update) : values_(values), update_(update) {}

  /// Whether `value` is a few steps from uniform values and from global arrays that nothing has written since.
  bool can_compute(llvm::Value* value, unsigned steps = kMostSteps);
  /// What must hold at run time, for all that `can_compute` has accepted.
  llvm::Value* guard() const;
  llvm::Value* compute(llvm::Value* value, unsigned lane) const;

 private:
  /// Enough to widen a byte, shift it and add a base. Each step is repeated for every lane.
  static constexpr unsigned kMostSteps = 4;

  GangValues& values_;
  const ThreadAccess& update_;
  llvm::SmallMapVector<llvm::Value*, StridedPlace, 2> loads_;
};

}  // namespace heddle::compiler::simd
