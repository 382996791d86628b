// How long one warp takes over each basic block, with the SM to itself.
#pragma once

#include <span>

#include "profile/estimate/kernel_model.h"

namespace heddle::profile {

/// Of one request, on average.
struct AccessTiming {
  float cycles = 0;  ///< Before the warp's next instruction can follow.
  float latency = 0;
  float l1_misses = 0, l2_misses = 0;  ///< The shares of its requests that wait for L2, and for DRAM too.
};

struct BlockPath {
  struct Cycles {
    float chain = 0, waiting = 0;
  };
  Cycles total;
  std::map<SourceLine, Cycles> lines;                     ///< A wait is charged to the load that is waited for.
  std::map<const ptx::Instruction*, Cycles> clock_reads;  ///< From the start of the block.
};

/// By block site. `runs` says how often a warp runs each, on any one scale, and `accesses` is by access site.
std::vector<BlockPath> warp_path(const KernelModel& kernel, std::span<const double> runs,
                                 std::span<const AccessTiming> accesses);

}  // namespace heddle::profile
