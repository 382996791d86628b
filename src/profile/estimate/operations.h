// What each PTX instruction becomes on a GPU: how many machine instructions, on which pipes, and how soon its result is
// ready. Memory instructions are left to their access sites, since their cost depends on their addresses.
#pragma once

#include "profile/estimate/loops.h"
#include "profile/estimate/rates.h"
#include "profile/estimate/usage.h"

namespace heddle::profile {

struct MachineOperation {
  float instructions = 0;
  float fp32 = 0, integer = 0, fp64 = 0, special = 0, tensor = 0, barrier = 0, shared = 0,
        l1 = 0;  ///< Cycles of an SM's pipes.
  float latency = 0;
  bool branches = false;  ///< It has a slow path, so nothing else of the warp overlaps it.

  /// The cycles for which it holds up its warp's scheduler, which has a quarter of each pipe.
  float scheduler_cycles() const;
  void add_to(Usage& usage, double warps) const;
};

/// By step. What an unrolled loop has once is shared out among its trips.
std::vector<MachineOperation> machine_operations(const Code& code, const Loops& loops, const Rates& rates);

}  // namespace heddle::profile
