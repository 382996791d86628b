// What `clock64` reads when it follows the estimated time: each warp's own count of cycles.
#pragma once

#include <optional>

#include "profile/estimate/cache.h"
#include "profile/estimate/warp_path.h"
#include "profile/record/run_plan.h"

namespace heddle::profile {

/// One host thread's. Unlike the estimate it must answer while the launch runs, so it knows only what has happened so
/// far, and takes every resident warp to compete for the SM.
class WarpClocks {
 public:
  explicit WarpClocks(const KernelModel& kernel);

  void begin_run(const RunPlan& plan, uint64_t start);
  void begin_block();
  void ran(uint32_t site, uint32_t warp);
  void requested(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses, RequestCost cost);
  /// The warp is about to read its clock.
  void reached(uint32_t clock_site, uint32_t warp);
  uint64_t read(uint32_t warp) const { return uint64_t(warps_[warp].reading); }

 private:
  struct Warp {
    double cycles = 0, reading = 0;
    BlockPath::Cycles counted;  ///< Of its current basic block, by reads of the clock.
    double requests = 0;        ///< The cycles of the data path that are not yet in `cycles`.
    double conflicts = 0;       ///< Those of them over the ideal.
    double miss_latency = 0;    ///< Of its slowest load since it last waited.
    uint32_t barriers = 0;
  };

  void advance(Warp& warp, uint32_t site, BlockPath::Cycles reached);

  const KernelModel& kernel_;
  std::vector<BlockPath> paths_;   ///< With every global load a hit in L2.
  std::vector<double> pressures_;  ///< The cycles of the busiest pipe.
  std::vector<bool> has_barrier_;
  const RunPlan* plan_ = nullptr;
  double start_ = 0;
  std::array<Warp, kLanes> warps_;
  double releases_[2] = {};
  uint32_t barriers_passed_ = 0;
  std::optional<Cache<uint8_t>> l1_;
  Cache<uint8_t> l2_;
};

}  // namespace heddle::profile
