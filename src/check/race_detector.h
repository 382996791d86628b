// Compares a block's accesses with the history of their cells, and adds them to it.
//
// Lanes with consecutive addresses form a run, whose cells are consecutive too. A loop without branches first asks
// whether any of them holds a stamp that is not plainly ordered. Only then is happens-before consulted.
#pragma once

#include "check/cluster_order.h"
#include "check/lanes.h"

namespace heddle::check {

/// A block, as the checks of its accesses see it.
struct Accessor {
  Grid& grid;
  BlockOrder& order;
  InFlight& in_flight;
  ClusterOrder& cluster;
  unsigned rank;
  /// In a cluster, when that began. Its blocks' barriers then do not settle all earlier accesses to shared memory.
  Stamp cluster_start = 0;
};

/// The accesses of one event to one object.
class RaceDetector {
 public:
  [[gnu::always_inline]] RaceDetector(const Accessor& by, const abi::WarpEvent& event, const CheckSite& site,
                                      Object& object)
      : by_(by),
        event_(event),
        site_(site),
        object_(object),
        history_(object.accesses),
        warp_stamp_(by.order.grid.clock | Stamp(by.order.holding(event.warp)) << kHoldingShift |
                    (event.site & kSiteMask) << kThreadBits | 32 * event.warp),
        turn_start_(by.order.turn_start),
        barrier_time_(by.order.barrier_time),
        horizon_(!object.is_shared() ? by.order.grid.start
                 : by.cluster_start  ? by.cluster_start
                                     : barrier_time_) {}

  /// `count` lanes from `lane` on have consecutive addresses, and `bytes` each. Requires that the cells fit.
  [[gnu::always_inline]] void add_run(unsigned lane, unsigned count, uint64_t offset, uint64_t bytes) {
    unsigned shift = history_.cell_shift();
    Run run{offset >> shift, count * bytes >> shift, count == 1 ? 63 : __builtin_ctzll(bytes) - shift,
            warp_stamp_ + lane};
    if (run.cells == 1) return add(Run{run.first, 1, 0, run.first_stamp});
    if (run.cells == 32 && count == 32) return add(Run{run.first, 32, 0, run.first_stamp});
    add(run);
  }

  void add_lane(unsigned lane, uint64_t offset, uint64_t bytes);

  /// `count` lanes from `lane` on have one address.
  [[gnu::always_inline]] void add_same(unsigned lane, unsigned count, uint64_t offset, uint64_t bytes) {
    unsigned other = site_.event == abi::CheckEvent::Store ? lane_with_other_value(lane, count) : lane + count - 1;
    for (unsigned each : {lane, other}) add_lane(each, offset, bytes);
  }

  /// A lane has read an address atomically, so the updates before are no longer concurrent with it.
  void observe(unsigned lane, uint64_t offset);

 private:
  using Row = AccessHistory::Row;

  struct Run {
    uint64_t first, cells;
    unsigned cells_per_lane_shift;
    Stamp first_stamp;

    [[gnu::always_inline]] Stamp stamp(uint64_t cell) const {
      return first_stamp + Stamp(cell >> cells_per_lane_shift);
    }
  };

  [[gnu::always_inline]] void add(Run run) {
    if (history_.rows() >> Row::AsynchronousWrite || site_.has(abi::kSiteAsynchronous)) return add_with_all_rows(run);
    bool writes = site_.has(abi::kSiteWrites);
    // Atomic accesses of one scope do not race, and that is most of what a histogram does.
    bool minds_updates = !site_.has(abi::kSiteAtomic) || by_.order.grid.has_odd_updates;
    bool is_doubtful = any_concurrent(run, Row::Write) ||
                       (writes && any_concurrent(run, Row::FirstRead, Row::LastRead)) ||
                       (minds_updates && any_concurrent(run, Row::FirstUpdate, Row::LastUpdate));
    record(run, is_doubtful ? examine(run) : 0);
  }

  /// False for an access of an earlier grid, of this block before its last barrier, or of the same thread.
  [[gnu::always_inline]] static bool may_be_concurrent(Stamp old, Stamp mine, Stamp horizon, Stamp turn_start,
                                                       Stamp barrier_time) {
    return (old >= horizon) & ((old < turn_start) | ((old >= barrier_time) & (((old ^ mine) & kThreadMask) != 0)));
  }

  [[gnu::always_inline]] bool any_concurrent(Run run, unsigned row) const {
    const Stamp* cells = history_.row_since(row, horizon_);
    if (!cells) return false;
    Stamp any = 0;
    HEDDLE_SHORT_LOOP
    for (uint64_t i = 0; i < run.cells; ++i)
      any |= may_be_concurrent(cells[run.first + i], run.stamp(i), horizon_, turn_start_, barrier_time_);
    return any;
  }
  [[gnu::always_inline]] bool any_concurrent(Run run, Row first, Row last) const {
    return any_concurrent(run, first) || any_concurrent(run, last);
  }

  [[gnu::always_inline]] void record(Run run, uint32_t repeating) {
    bool writes = site_.has(abi::kSiteWrites);
    if (!writes || site_.is_strong()) return record_among_others(run, writes ? Row::FirstUpdate : Row::FirstRead);
    Stamp* cells = history_.row_to_write(Row::Write, horizon_) + run.first;
    HEDDLE_SHORT_LOOP
    for (uint64_t i = 0; i < run.cells; ++i) cells[i] = run.stamp(i);
    if (repeating) mark_stored_together(run, repeating);
  }

  [[gnu::always_inline]] void record_among_others(Run run, Row first_row) {
    Stamp* firsts = history_.row_to_write(first_row, horizon_) + run.first;
    const Stamp horizon = horizon_, turn_start = turn_start_, barrier_time = barrier_time_;
    Stamp any_kept = 0;
    HEDDLE_SHORT_LOOP
    for (uint64_t i = 0; i < run.cells; ++i) {
      bool keeps = may_be_concurrent(firsts[i], run.stamp(i), horizon, turn_start, barrier_time);
      firsts[i] = keeps ? firsts[i] : run.stamp(i);
      any_kept |= keeps;
    }
    if (!any_kept) return;
    if (by_.grid.facts.has_fences && first_row == Row::FirstRead) move_last_reads(run);
    Stamp* __restrict lasts = history_.row_to_write(first_row + 1, horizon_) + run.first;
    HEDDLE_SHORT_LOOP
    for (uint64_t i = 0; i < run.cells; ++i) lasts[i] = firsts[i] == run.stamp(i) ? lasts[i] : run.stamp(i);
  }

  void add_with_all_rows(Run run);
  void move_last_reads(Run run);
  void mark_stored_together(Run run, uint32_t lanes);
  /// The last lane, if all store one value.
  unsigned lane_with_other_value(unsigned lane, unsigned count) const;

  /// Reports the run's races. Gives the lanes that store what another lane of a whole warp stores.
  uint32_t examine(Run run) const;
  bool examine_cell(uint64_t cell, unsigned lane) const;
  void examine_extra_rows(Run run) const;
  void require_proxy_fence(Run run) const;
  std::optional<ThreadId> author_of(Stamp earlier) const;
  std::optional<Hazard> hazard_of(Stamp earlier, ThreadId author, unsigned lane) const;
  bool stores_same_value(Stamp earlier, unsigned lane) const;
  void report(uint64_t cell, unsigned lane, Stamp earlier, ThreadId author, Hazard hazard) const;

  const Accessor& by_;
  const abi::WarpEvent& event_;
  const CheckSite& site_;
  Object& object_;
  AccessHistory& history_;
  const Stamp warp_stamp_, turn_start_, barrier_time_;
  const Stamp horizon_;  ///< Accesses before it, unless asynchronous, are ordered before this one.
};

}  // namespace heddle::check
