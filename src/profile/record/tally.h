// Counts a kernel's events by site. This is the profiler's inner loop.
#pragma once

#include <vector>

#include "abi/event.h"
#include "profile/model/sites.h"
#include "profile/recording.h"

namespace heddle::profile {

struct Tally {
  struct Block {
    uint64_t warps = 0, lanes = 0, divergent = 0;
  };
  struct AccessCounts {
    uint64_t requests = 0, lanes = 0, units = 0, ideal = 0, collisions = 0;
    uint32_t sample_rank = 0;
    bool sample_is_new = false;
    Sample sample;
  };

  explicit Tally(const ProfileSites& sites) : blocks(sites.blocks.size()), accesses(sites.accesses.size()) {}

  /// Leaves `other` empty.
  void take(Tally& other);
  /// Sets the counts to zero, and keeps the samples.
  std::map<SourceLine, Counters> take_lines(const ProfileSites& sites);

  std::vector<Block> blocks;
  std::vector<AccessCounts> accesses;
};

/// One host thread's share of a launch.
class EventCounter {
 public:
  explicit EventCounter(const ProfileSites& sites) : tally(sites), sites_(sites), patterns_(sites.accesses.size()) {}

  void add(const abi::WarpEvent& event);

  Tally tally;
  uint64_t block = 0;

 private:
  /// An instruction's requests nearly always repeat one pattern of addresses, so its cost is worked out once.
  struct Pattern {
    uint64_t distances[kLanes];  ///< From the first active lane's address.
    uint32_t mask = 0;
    uint32_t known = 0;               ///< A bit for each of `costs`.
    RequestCost costs[kSectorBytes];  ///< By where in a sector the first address lies.
  };

  void count_with_avx2(const abi::WarpEvent& event);
  void count_portably(const abi::WarpEvent& event);
  void count(const abi::WarpEvent& event);
  void count_access(uint32_t site, uint32_t mask, const abi::WarpEvent& event);

  const ProfileSites& sites_;
  std::vector<Pattern> patterns_;
};

}  // namespace heddle::profile
