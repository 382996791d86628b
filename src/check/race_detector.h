// Compares a block's accesses with the history of their cells, and adds them to it.
//
// Lanes with consecutive addresses form a run, whose cells are consecutive too. A loop without branches first asks
// whether any of them holds a stamp that is not plainly ordered. Only then is happens-before consulted.
#pragma once

#include "check/grid_checker.h"
#include "check/lanes.h"

namespace heddle::check {

class RaceDetector {
 public:
  RaceDetector(Grid& grid, BlockOrder& order) : grid_(grid), order_(order) {}

  void begin_block(uint64_t index) { block_ = index; }

  /// The accesses of one event to one object.
  class EventAccesses {
   public:
    [[gnu::always_inline]] EventAccesses(RaceDetector& detector, const abi::WarpEvent& event, CheckSite& site,
                                         Object& object, bool is_whole_warp)
        : detector_(detector),
          event_(event),
          site_(site),
          object_(object),
          history_(object.accesses),
          is_whole_warp_(is_whole_warp),
          now_(detector.grid_.order.clock),
          warp_stamp_(now_ | detector.grid_.checker.sites.stamp_of(site) | 32 * event.warp),
          turn_start_(detector.order_.turn_start),
          barrier_time_(detector.order_.barrier_time),
          horizon_(object.is_shared() ? barrier_time_ : detector.grid_.order.start) {}

    /// `count` lanes from `lane` on have consecutive addresses.
    [[gnu::always_inline]] void add_run(unsigned lane, unsigned count, uint64_t offset) {
      unsigned shift = history_.fit(offset, site_.bytes);
      Run run{offset >> shift, count * site_.bytes >> shift, count == 1 ? 31 : __builtin_ctz(site_.bytes) - shift,
              warp_stamp_ + lane};
      bool writes = site_.has(abi::kSiteWrites);
      // Atomic accesses of one scope do not race, and that is most of what a histogram does.
      bool minds_updates =
          !site_.has(abi::kSiteAtomic) || (!object_.is_shared() && detector_.grid_.has_block_scoped_updates);
      auto has_concurrent = [&](Row row) __attribute__((always_inline)) { return any_concurrent(run, row); };
      bool is_doubtful = has_concurrent(Row::Write) ||
                         (writes && (has_concurrent(Row::FirstRead) || has_concurrent(Row::LastRead))) ||
                         (minds_updates && (has_concurrent(Row::FirstUpdate) || has_concurrent(Row::LastUpdate)));
      uint32_t repeating = is_doubtful ? examine(run) : 0;
      if (!writes) return record_among_others(run, Row::FirstRead);
      if (site_.is_strong()) return record_among_others(run, Row::FirstUpdate);
      Stamp* cells = history_.row_to_write(Row::Write, now_) + run.first;
      // The next block of a 2-D grid goes on where this row of a tile ends, in more rows than the CPU follows.
      for (uint64_t i = 0; i < run.cells; i += 8) __builtin_prefetch(cells + run.cells + i + 7, 1);
      for (uint64_t i = 0; i < run.cells; ++i) cells[i] = run.stamp(i);
      for (uint64_t i = 0; repeating && i < run.cells; ++i)
        if (repeating >> thread_of(cells[i]) % 32 & 1) cells[i] |= kStoredTogether;
    }

    /// `count` lanes from `lane` on have one address.
    [[gnu::always_inline]] void add_same(unsigned lane, unsigned count, uint64_t offset) {
      unsigned other = site_.event == abi::CheckEvent::Store ? lane_with_other_value(lane, count) : lane + count - 1;
      for (unsigned each : {lane, other}) add_run(each, 1, offset);
    }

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

    /// False for an access of an earlier grid, of this block before its last barrier, or of the same thread.
    [[gnu::always_inline]] static bool may_be_concurrent(Stamp old, Stamp mine, Stamp horizon, Stamp turn_start,
                                                         Stamp barrier_time) {
      return (old >= horizon) & ((old < turn_start) | ((old >= barrier_time) & (((old ^ mine) & kThreadMask) != 0)));
    }

    [[gnu::always_inline]] bool any_concurrent(const Run& run, Row row) const {
      const Stamp* cells = history_.row_since(row, horizon_);
      if (!cells) return false;
      Stamp any = 0;
      for (uint64_t i = 0; i < run.cells; ++i)
        any |= may_be_concurrent(cells[run.first + i], run.stamp(i), horizon_, turn_start_, barrier_time_);
      return any;
    }

    [[gnu::always_inline]] void record_among_others(const Run& run, Row first_row) {
      Stamp* firsts = history_.row_to_write(first_row, now_) + run.first;
      const Stamp horizon = horizon_, turn_start = turn_start_, barrier_time = barrier_time_;
      Stamp any_kept = 0;
      for (uint64_t i = 0; i < run.cells; ++i) {
        bool keeps = may_be_concurrent(firsts[i], run.stamp(i), horizon, turn_start, barrier_time);
        firsts[i] = keeps ? firsts[i] : run.stamp(i);
        any_kept |= keeps;
      }
      if (!any_kept) return;
      Stamp* __restrict lasts = history_.row_to_write(Row(first_row + 1), now_) + run.first;
      for (uint64_t i = 0; i < run.cells; ++i) lasts[i] = firsts[i] == run.stamp(i) ? lasts[i] : run.stamp(i);
    }

    /// Reports the run's races. Gives the lanes that store what another lane of a whole warp stores.
    uint32_t examine(Run run) const;
    bool examine_cell(uint64_t cell, unsigned lane) const;
    bool stores_same_value(Stamp earlier, unsigned lane) const;
    /// The last lane, if all store one value.
    unsigned lane_with_other_value(unsigned lane, unsigned count) const;

    RaceDetector& detector_;
    const abi::WarpEvent& event_;
    const CheckSite& site_;
    Object& object_;
    AccessHistory& history_;
    const bool is_whole_warp_;
    const Stamp now_, warp_stamp_, turn_start_, barrier_time_;
    const Stamp horizon_;  ///< Accesses before it are ordered before this one.
  };

  /// A lane has read an address atomically, so the updates before are no longer concurrent with it.
  void observe(const abi::WarpEvent& event, unsigned lane, CheckSite& site, Object& object);

 private:
  Grid& grid_;
  BlockOrder& order_;
  uint64_t block_ = 0;
};

}  // namespace heddle::check
