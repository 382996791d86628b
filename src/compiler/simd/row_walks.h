// A thread that walks a row of its own makes its gang gather on each trip.
#pragma once

#include "compiler/evolution.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

struct Layout;

/// A load that takes the next element on each trip, from a place that is each lane's own.
struct Walk {
  ThreadAccess load;
  const llvm::SCEV* start;
  llvm::SmallVector<const llvm::SCEVPredicate*, 1> provided;  ///< That a narrow index does not wrap.
};

/// A loop of one block with no effects, in which all lanes take the same trips.
struct WalkingLoop {
  llvm::Loop* loop;
  llvm::SmallVector<Walk> walks;
};

llvm::SmallVector<WalkingLoop> find_row_walks(llvm::Function& kernel, Evolution& evolution, const Layout& layout);

/// Tests ahead of each loop what its walks need `provided`, and gives the lanes that fail a copy of it as it was.
/// Says whether there were any. Requires: `normalize`, which must then run again.
bool settle_wrapping_walks(llvm::Function& kernel, const Layout& layout);

/// Marks a loop of one block that seldom runs, so that it has no say in the choice of a layout.
void mark_as_rare(llvm::BasicBlock& loop);
bool is_rare(const llvm::Loop& loop);

/// Unrolls such loops, so that four trips' loads become one record (records.h). Says whether there were any.
///
///   for (k = 0; k < n; k++)              for (k = 0; k + 4 <= n; k += 4) { v = four at a[i * n + k]; sum += ... }
///     sum += a[i * n + k];         =>    for (; k < n; k++) sum += a[i * n + k];
///
/// Requires: `normalize`, which must then run again. Assumes nothing: the trips keep their order, and so do their sums.
bool unroll_row_walks(llvm::Function& kernel, const Layout& layout);

}  // namespace heddle::compiler::simd
