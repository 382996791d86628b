// Follows a block's barriers and warp operations: checks that the right threads meet, and orders their accesses.
//
// An event comes before its operation. That the operation is over shows when one of its threads has another event.
#pragma once

#include "check/grid_checker.h"
#include "check/lanes.h"

namespace heddle::check {

class Convergence {
 public:
  Convergence(Grid& grid, BlockOrder& order);

  void begin_block(uint64_t index);

  /// Comes first for every event.
  void notice(const abi::WarpEvent& event) {
    if (warps_[event.warp].watched & event.mask) catch_up(event);
  }

  void barrier(const abi::WarpEvent& event, const CheckSite& site) {
    Warp& warp = warps_[event.warp];
    if (barrier_ != &site || (warp.missed_meeting | warp.missed_barrier) & event.mask)
      arrive_first_or_late(event, site);
    warp.at_barrier |= event.mask;
    warp.watched |= event.mask;
  }
  /// An access with `kSiteFinishes`: its threads have not simply left ahead of a barrier.
  void finish(const abi::WarpEvent& event, const CheckSite& site) {
    Warp& warp = warps_[event.warp];
    warp.finishing |= event.mask;
    warp.finish = &site;
    if (warp.missed_barrier & event.mask) report_skipped_barrier(event.warp, event.mask, site);
  }
  void end_block() {
    if (barrier_) pass_barrier();
  }
  void named_barrier(const abi::WarpEvent& event, const CheckSite& site);
  void collective(const abi::WarpEvent& event, const CheckSite& site);

  /// A thread that waits at a barrier, if there is one.
  std::optional<Waiter> waiter() const;

  uint32_t existing_lanes(unsigned warp) const { return Bits::first(threads_ - 32 * warp); }

 private:
  /// A warp operation that only some of its members have reached.
  struct Meeting {
    const CheckSite* site = nullptr;
    uint32_t members = 0, arrived = 0;
  };

  struct Warp {
    uint32_t watched = 0;  ///< All of the lanes below.
    uint32_t at_barrier = 0, at_named_barrier = 0, in_meetings = 0;
    /// Lanes that others went on without. That is right if they exit.
    uint32_t missed_barrier = 0, missed_meeting = 0;
    uint32_t finishing = 0;
    const CheckSite *barrier = nullptr, *named_barrier = nullptr, *finish = nullptr;
    unsigned barrier_number = 0;
    Meeting meeting;
    std::vector<Meeting> meetings;

    void watch() { watched = at_barrier | at_named_barrier | in_meetings | missed_meeting; }
  };

  void catch_up(const abi::WarpEvent& event);
  void arrive_first_or_late(const abi::WarpEvent& event, const CheckSite& site);
  void pass_barrier();
  void end_meetings(unsigned warp, uint32_t lanes);
  void meet(unsigned warp, const CheckSite& site, uint32_t members, uint32_t lanes);
  void synchronize(unsigned warp, uint32_t members);
  void report_skipped_barrier(unsigned warp, uint32_t lanes, const CheckSite& instead);
  void report_absent_lanes(unsigned warp);
  ThreadId thread(unsigned warp, uint32_t lanes) const { return {block_, 32 * warp + first_lane(lanes)}; }

  Grid& grid_;
  BlockOrder& order_;
  const unsigned threads_;
  uint64_t block_ = 0;
  std::vector<Warp> warps_;
  const CheckSite* barrier_ = nullptr;  ///< Where the first thread to arrive waits.
  ThreadId first_arrival_;
};

}  // namespace heddle::check
