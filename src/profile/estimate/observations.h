// What following a launch's blocks finds, and how that becomes each line's use of the GPU.
#pragma once

#include "profile/estimate/atomics.h"
#include "profile/estimate/first_level.h"
#include "profile/estimate/kernel_model.h"
#include "profile/estimate/second_level.h"

namespace heddle::profile {

struct Observations {
  /// Of an access site.
  struct Requests {
    uint64_t count = 0, units = 0, ideal = 0;
    uint64_t turns = 0;  ///< Of an atomic: see `AtomicLoad::add` and `shared_turns`.
    uint64_t to_peers = 0;
    // Of a bulk copy. The last are those that no other buffer's work can hide.
    uint64_t lines = 0, delivered_bytes = 0, unbuffered = 0;
  };

  explicit Observations(const ProfileSites& sites)
      : warps(sites.blocks.size()), slowest_warps(sites.blocks.size()), requests(sites.accesses.size()) {}

  /// Leaves `other` empty.
  void take(Observations& other);

  uint64_t blocks = 0;
  // By block site. The second sums, over the launch's blocks, the most runs that one warp made.
  std::vector<uint64_t> warps, slowest_warps;
  std::vector<Requests> requests;
  double squared_instructions = 0;                 ///< Summed over the blocks.
  double most_instructions = 0, longest_path = 0;  ///< Of one block, in instructions.
  std::map<uint64_t, BlockTrace> traces;           ///< By block.
  LineSample lines;
  AtomicLoad atomics;
};

struct RunFacts {
  uint64_t blocks;
  uint32_t resident;           ///< Blocks on an SM.
  uint64_t running_warps;      ///< On the whole GPU.
  uint64_t shared_bytes;       ///< Of a block.
  double footprint_bytes = 0;  ///< If blocks were sampled: the size of the allocations that they touched.
};

struct RunUsage {
  std::map<SourceLine, Usage> lines;
  Imbalance imbalance;
};

/// For all of the launch's blocks, also if only some were followed.
RunUsage usage_of(const KernelModel& kernel, const Observations& seen, const RunFacts& run);

}  // namespace heddle::profile
