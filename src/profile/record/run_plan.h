// Which of a launch's blocks are counted and traced, and when a GPU would run each.
#pragma once

#include "profile/recording.h"

namespace heddle::profile {

struct RunPlan {
  /// `blocks_per_sm` fit. A `sample` of 0 counts all blocks.
  RunPlan(const LaunchShape& shape, uint32_t sms, uint32_t blocks_per_sm, uint64_t sample);

  bool counts(uint64_t block) const;
  /// Those that one SM would get, from the middle of the grid.
  bool traces(uint64_t block) const {
    return block >= first_traced && (block - first_traced) % sms == 0 && (block - first_traced) / sms < traced_count;
  }
  /// The start of the block's wave. A warp's requests add to it.
  uint64_t first_epoch(uint64_t block) const { return block / blocks_per_epoch << 32; }

  uint64_t blocks;
  uint32_t warps, sms, resident;
  uint64_t stride = 1;  ///< One run of blocks in so many is counted.
  uint64_t first_traced, traced_count;
  size_t touches_per_warp;  ///< A trace stops there.
  uint64_t blocks_per_epoch;
  unsigned epoch_shift;  ///< The logarithm of a warp's requests in an epoch.
  unsigned first_level;  ///< Of the `LineSample`.
  uint64_t base = 0;     ///< Addresses are taken from here, so that where memory is mapped does not matter.
};

}  // namespace heddle::profile
