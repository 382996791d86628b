// A launch's time on a GPU, from what it asks of each part.
#pragma once

#include "profile/estimate/gpu.h"
#include "profile/estimate/usage.h"

namespace heddle::profile {

enum class Bound : uint8_t {
#define HEDDLE_BOUND(enumerator, ...) enumerator,
#include "profile/estimate/bounds.def"
  Count
};

struct BoundText {
  std::string_view name, phrase, help;
};

const BoundText& text_of(Bound bound);

struct Workload {
  Usage usage;
  double blocks;
  uint32_t blocks_per_sm;  ///< That fit.
  uint32_t warps_per_block;
  bool has_barriers;
  Imbalance imbalance;
};

struct Estimate {
  double microseconds = 0;
  Bound bound = Bound::Launch;
  /// What each bound would take if nothing else did. `TooFewBlocks` is what a full GPU would save.
  std::array<double, size_t(Bound::Count)> alone{};
  double share = 0;  ///< Of the blocks that the GPU holds at once, from 0 to 1.
};

Estimate estimate_time(const Gpu& gpu, const Workload& workload);

/// The same work in enough blocks to fill the GPU, if it is in fewer.
Workload spread_out(const Gpu& gpu, Workload workload);

}  // namespace heddle::profile
