// The GPUs that a profile can be read against, and how many blocks fit on each.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/model/counters.h"
#include "support/gpu_models.h"
#include "support/status.h"

namespace heddle::profile {

using models::Gpu;

inline constexpr char kDefaultGpu[] = "H100";

/// Case, blanks and dashes do not matter.
Result<Gpu> find_gpu(std::string_view name);

struct Occupancy {
  uint32_t warps_per_block;
  uint32_t idle_lanes;  ///< In each block's last warp.
  uint32_t blocks_per_sm;
  double fraction;  ///< Of the warps that an SM can hold.
  struct Limit {
    std::string_view resource;
    uint32_t blocks;
  };
  std::vector<Limit> limits;

  /// The resources that leave room for no further block.
  std::vector<std::string_view> limited_by() const;
};

/// `blocks_per_sm` is what `cudaOccupancyMaxActiveBlocksPerMultiprocessor` gives once the kernel has opted in to as
/// much shared memory as it asks for.
Occupancy occupancy_of(const Gpu& gpu, uint32_t threads, uint32_t registers, uint64_t shared_bytes);

/// The seconds that work would take each part of a whole GPU at its peak, with no cache. They say which waste is
/// worth a word, and stand in for the estimate where release 0.1.0 has left none.
struct Demand {
  double memory, shared, arithmetic, issue;

  Demand(const Gpu& gpu, const Counters& counters);
  double sum() const { return memory + shared + arithmetic + issue; }
};

}  // namespace heddle::profile
