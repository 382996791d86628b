// Follows one host thread's blocks for the estimate. Like the tally, this is in the profiler's inner loop.
#pragma once

#include "profile/estimate/observations.h"
#include "profile/record/run_plan.h"
#include "support/lane_vectors.h"

namespace heddle::profile {

class Follower {
 public:
  explicit Follower(const KernelModel& kernel)
      : seen(kernel.sites), kernel_(kernel), runs_(kernel.sites.blocks.size()) {}

  void begin_run(const RunPlan& plan);
  void begin_block(uint64_t block);
  void end_block();

  void ran(uint32_t site, uint32_t warp) {
    Runs& runs = runs_[site];
    if (runs.all++ == 0) sites_run_.push_back(site);
    ++runs.by_warp[warp];
  }

  /// Of global memory.
  [[gnu::always_inline]] void requested(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses) {
    ++requests_by_warp_[warp];
    if (trace_) add_to_trace(site, warp, mask, addresses);
    auto lines = __builtin_convertvector((HEDDLE_LANES(addresses) - base_) / kLineBytes, LaneWords);
    if (uint32_t wanted =
            mask & HEDDLE_LANES_WHERE(((lines + 1) * LineSample::kHashFactor & seen.lines.excluded()) == 0))
      add_to_sample(site, warp, wanted, addresses);
  }

  void updated(uint32_t site, uint32_t mask, const uint64_t* addresses, RequestCost cost) {
    const AccessSite& atomic = kernel_.sites.accesses[site];
    seen.requests[site].turns += atomic.type.memory == Memory::Shared
                                     ? shared_turns(atomic, mask, addresses, cost, plan_->warps)
                                     : seen.atomics.add(atomic, mask, addresses, cost, base_);
  }

  /// A bulk copy's run of global memory.
  void copied(uint32_t site, uint32_t warp, uint64_t address, uint64_t bytes);
  /// Its tile in one block's shared memory. A multicast has further ones.
  void delivered(uint32_t site, uint64_t tile, uint64_t bytes, bool is_first);

  Observations seen;

 private:
  struct Runs {
    uint64_t all = 0;
    uint32_t by_warp[kLanes] = {};
  };

  void add_to_trace(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses);
  void add_to_sample(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses);

  const KernelModel& kernel_;
  const RunPlan* plan_ = nullptr;
  uint64_t base_ = 0;
  // Of the current block.
  std::vector<Runs> runs_;  ///< By site.
  std::vector<uint32_t> sites_run_;
  uint32_t requests_by_warp_[kLanes] = {};
  std::map<uint32_t, uint64_t> latest_tiles_;  ///< By the site of a bulk copy.
  uint64_t first_epoch_ = 0;
  BlockTrace* trace_ = nullptr;
};

}  // namespace heddle::profile
