// Cuts a gang's function at its suspensions.
#pragma once

#include <vector>

#include "compiler/simd/gang.h"

namespace heddle::compiler::simd {

/// The code from the start, or from one suspension, to the next suspensions. Regions may share blocks.
struct Region {
  Suspension after;  ///< What the gang was waiting for. It means nothing for the first region.
  /// The entry is first. An edge to any region's entry suspends the gang.
  llvm::SmallVector<llvm::BasicBlock*> blocks;
};

struct Regions {
  std::vector<Region> regions;
  uint64_t saved_bytes = 0;  ///< The size of `GangArgument::Saved`.
};

/// Ensures: no value lives from one region into another. It is computed again from the gang's arguments where that
/// is cheap, and else kept in `GangArgument::Saved`.
///
/// With `may_copy`, a few regions may share blocks, which spares a suspension where they flow together.
///
/// Requires: only loads of what no kernel can write carry `!invariant.load`, since those are made again.
Regions split_into_regions(Gang& gang, bool may_copy);

}  // namespace heddle::compiler::simd
