// A kernel's counts, by site.
#pragma once

#include <vector>

#include "profile/model/sites.h"
#include "profile/recording.h"

namespace heddle::profile {

struct Tally {
  struct Block {
    uint64_t warps = 0, lanes = 0, divergent = 0;
  };
  struct AccessCounts {
    uint64_t requests = 0, lanes = 0, units = 0, ideal = 0, collisions = 0;
    uint64_t bulk_bytes = 0;
    uint64_t peer_requests = 0;  ///< Those to the shared memory of another block.
    uint32_t sample_rank = 0;
    bool sample_is_new = false;
    Sample sample;
  };

  explicit Tally(const ProfileSites& sites) : blocks(sites.blocks.size()), accesses(sites.accesses.size()) {}

  /// Leaves `other` empty.
  void take(Tally& other);
  void scale(double times);
  bool has_barriers(const ProfileSites& sites) const;
  BankCounts banks(const ProfileSites& sites, bool of_stores) const;
  /// Sets the counts to zero, and keeps the samples.
  std::map<SourceLine, Counters> take_lines(const ProfileSites& sites);

  std::vector<Block> blocks;
  std::vector<AccessCounts> accesses;
};

}  // namespace heddle::profile
