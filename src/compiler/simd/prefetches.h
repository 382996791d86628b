// Fetches global memory ahead of a gang, where a CPU's own prefetchers would not.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <set>

#include "compiler/simd/gang.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

class GangValues;

/// Assumes nothing: a prefetch may name any address, and a wrong guess costs only time.
class Prefetcher {
 public:
  explicit Prefetcher(GangValues& values) : values_(values) {}

  /// Fetches what will be wanted after a segment at `start`, whose lanes lie `stride` bytes apart.
  void after_segment(const ThreadAccess& access, llvm::Value* start, int64_t stride);

 private:
  struct Run {
    size_t stream = 0;
    int64_t last_offset = 0;
    std::set<int64_t> offsets;
  };

  bool leave_to_sweeps(const ThreadAccess& access, llvm::Value* start, int64_t stride);

  GangValues& values_;
  llvm::DenseMap<std::pair<llvm::Value*, unsigned>, Run> runs_;  ///< By root address, and by whether they load.
};

/// Fetches the `share`th of `shares` parts of what a later block will want of each of the gang's streams.
void prefetch_share(LaneBuilder& builder, const Gang& gang, llvm::Value* share, unsigned shares);

}  // namespace heddle::compiler::simd
