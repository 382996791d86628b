// Counts a kernel's events. This is the profiler's inner loop.
#pragma once

#include "abi/event.h"
#include "backend/cpu/engine.h"
#include "profile/record/follower.h"
#include "profile/record/tally.h"
#include "profile/record/warp_clocks.h"

namespace heddle::profile {

/// One host thread's share of a launch.
class EventCounter {
 public:
  EventCounter(const KernelModel& kernel, bool follows_gpu_time);

  /// Without a plan, the run is only counted. `clock` is where its blocks' clocks start.
  void begin_run(const RunPlan* plan, uint64_t clock, int64_t memory_offset);
  /// `shared_window` is the generic address of its shared memory if it is in a cluster, and otherwise 0.
  void begin_block(uint64_t index, uint64_t shared_window);
  /// Gives 0, which no kernel reads.
  uint32_t add(const abi::WarpEvent& event);
  void add_transfer(uint32_t thread, std::span<const cpu::BlockObserver::Range> read,
                    std::span<const cpu::BlockObserver::Range> written);
  void end_block();
  /// Completes `tally` and what `follower` has seen.
  void end_run();

  Tally tally;
  Follower follower;
  std::unique_ptr<WarpClocks> clocks;  ///< Null unless the kernel reads a clock that follows the estimate.

 private:
  /// An instruction's requests nearly always repeat one pattern of addresses, so most need only be recognised and
  /// counted. Their cost is worked out once for each *place*, where in a sector the first address lies.
  struct Pattern {
    LaneValues distances = {};                          ///< From the first active lane's address.
    uint32_t event_mask = 0, mask = 0, first_lane = 0;  ///< The second has only the lanes that count.
    /// The latest requests, not yet in `repeats`. A count whose address came from the event would slow the next one.
    uint32_t place = kSectorBytes;
    uint64_t streak = 0;
    bool is_global = false, is_shared = false, is_atomic = false;
    uint32_t known = 0, used = 0;  ///< The places that have a cost, and those that have repeats.
    RequestCost costs[kSectorBytes];
    uint64_t repeats[kSectorBytes] = {};
  };

  void count_access(uint32_t site, uint32_t mask, uint32_t warp, const uint64_t* addresses);
  void start_streak(unsigned place, uint32_t site, uint32_t warp, const uint64_t* addresses);
  void settle(uint32_t site);
  void count_rare(const abi::WarpEvent& event);
  void count_generic(const abi::WarpEvent& event);
  void count_matrix(const abi::WarpEvent& event);

  const ProfileSites& sites_;
  std::vector<Pattern> patterns_;
  bool is_following_ = false;
  uint64_t ahead_ = 0;  ///< From a device address to where the host sees the next line.
  uint64_t block_ = 0, shared_window_ = 0;
  /// By warp: its latest bulk copy, and the lanes whose bytes have yet to be told.
  struct {
    uint32_t site = 0, lanes = 0;
  } copies_[kLanes];
};

}  // namespace heddle::profile
