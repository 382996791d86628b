#include "check/race_detector.h"

namespace heddle::check {
namespace {

using abi::CheckEvent;
using Row = AccessHistory::Row;

/// A volatile access is atomic enough for an atomic one, but two of them are a program that relies on lockstep.
bool are_atomic_together(const CheckSite& a, const CheckSite& b, bool is_one_block) {
  uint32_t either = a.flags | b.flags;
  return a.is_strong() && b.is_strong() && either & abi::kSiteAtomic &&
         (is_one_block || !(either & abi::kSiteBlockScope));
}

bool peeks(const CheckSite& read, const CheckSite& write) {
  return read.has(abi::kSiteMayPeek) && write.event == CheckEvent::Update;
}

/// With no fence in its kernel it publishes nothing, so it is no flag, and it is no unlocking either.
bool stores_blindly(const CheckSite& store, const CheckSite& update) {
  return store.event == CheckEvent::Store && store.has(abi::kSiteVolatile) && !store.has(abi::kSiteFreesLock) &&
         update.event == CheckEvent::Update && !update.has(abi::kSiteCompares | abi::kSiteDecides);
}

bool has_value(const CheckSite& site) { return site.event == CheckEvent::Store && !site.has(abi::kSiteNoValue); }

}  // namespace

void RaceDetector::add_lane(unsigned lane, uint64_t offset, uint64_t bytes) { add_run(lane, 1, offset, bytes); }

void RaceDetector::add_with_all_rows(Run run) {
  bool writes = site_.has(abi::kSiteWrites);
  bool is_doubtful = any_concurrent(run, Row::Write) || any_concurrent(run, Row::FirstUpdate, Row::LastUpdate) ||
                     (writes && any_concurrent(run, Row::FirstRead, Row::LastRead));
  uint32_t repeating = is_doubtful ? examine(run) : 0;
  examine_extra_rows(run);
  if (!site_.has(abi::kSiteAsynchronous)) return record(run, repeating);
  if (!writes && object_.is_shared()) require_proxy_fence(run);

  unsigned row = writes ? unsigned{Row::AsynchronousWrite}
                        : Row::AsynchronousReads + event_.warp % AccessHistory::kAsynchronousRows;
  Stamp* cells = history_.row_to_write(row, horizon_) + run.first;
  for (uint64_t i = 0; i < run.cells; ++i) cells[i] = run.stamp(i);
  // The bytes are no longer those of the last ordinary write, which therefore needs no proxy fence.
  if (Stamp* ordinary = writes ? history_.row_since(Row::Write, 1) : nullptr)
    std::fill_n(ordinary + run.first, run.cells, 0);
}

void RaceDetector::move_last_reads(Run run) {
  constexpr uint64_t kMostBytes = 256 << 10;  // All of shared memory. The rows take 64 times as much.
  const Stamp* lasts = object_.bytes <= kMostBytes ? history_.row_since(Row::LastRead, horizon_) : nullptr;
  for (uint64_t cell = run.first; lasts && cell < run.first + run.cells; ++cell) {
    Stamp last = lasts[cell];
    if (!may_be_concurrent(last, warp_stamp_, horizon_, turn_start_, barrier_time_) ||
        (last >= turn_start_ && warp_of(last) == event_.warp))
      continue;
    std::optional<ThreadId> author = author_of(last);
    uint64_t warp = author ? author->block * ((by_.grid.block_threads() + 31) / 32) + warp_of(last) : 0;
    if (author) history_.row_to_write(Row::ReadsOfWarps + warp % AccessHistory::kWarpRows, horizon_)[cell] = last;
  }
}

void RaceDetector::mark_stored_together(Run run, uint32_t lanes) {
  Stamp* cells = history_.row_since(Row::Write, horizon_) + run.first;
  for (uint64_t i = 0; i < run.cells; ++i)
    if (lanes >> thread_of(cells[i]) % 32 & 1) cells[i] |= kStoredTogether;
}

std::optional<ThreadId> RaceDetector::author_of(Stamp earlier) const {
  bool is_own = earlier >= turn_start_ || (object_.is_shared() && !by_.cluster_start);
  std::optional<uint64_t> block = is_own ? by_.order.block : by_.order.grid.block_of(earlier);
  return block ? std::optional(ThreadId{*block, thread_of(earlier)}) : std::nullopt;
}

std::optional<Hazard> RaceDetector::hazard_of(Stamp earlier, ThreadId author, unsigned lane) const {
  const CheckSite& other = by_.grid.module.site_of(earlier, site_);
  bool is_blind = !by_.grid.facts.has_fences && (stores_blindly(site_, other) || stores_blindly(other, site_));
  bool is_one_block = author.block == by_.order.block || object_.is_shared();
  if (!is_blind && are_atomic_together(site_, other, is_one_block)) return std::nullopt;
  bool is_peek = peeks(site_, other) || peeks(other, site_);
  // PTX no longer shows that a read is the first guess of a compare-and-swap loop.
  if (is_peek && (site_.flags | other.flags) & abi::kSiteCompares) return std::nullopt;
  switch (by_.order.order_of(earlier, author.block, 32 * event_.warp + lane)) {
    case Order::Before: return std::nullopt;
    case Order::IfReaderFenced:
      // No GPU writes ahead of the branch that allows it, and a strong read goes past the cache.
      if (site_.has(abi::kSiteWrites | abi::kSiteInLibrary) || site_.is_strong()) return std::nullopt;
      return Hazard::ReaderFence;
    case Order::IfLockFenced: return Hazard::LockFence;
    case Order::ByLuck: return is_peek ? Hazard::Peek : Hazard::LockOrder;
    default: return is_peek ? Hazard::Peek : is_blind ? Hazard::BlindStore : Hazard::Unordered;
  }
}

void RaceDetector::report(uint64_t cell, unsigned lane, Stamp earlier, ThreadId author, Hazard hazard) const {
  uint64_t address = object_.address + (cell << history_.cell_shift());
  if (address - event_.operands[0][lane] < site_.bytes) address = event_.operands[0][lane];
  by_.grid.findings.race({site_, {by_.order.block, 32 * event_.warp + lane}, address},
                         by_.grid.module.site_of(earlier, site_), author, object_, hazard);
}

uint32_t RaceDetector::examine(Run run) const {
  uint32_t repeating = 0;
  for (uint64_t i = 0; i < run.cells; ++i) {
    unsigned lane = thread_of(run.stamp(i)) % 32;
    repeating |= uint32_t(examine_cell(run.first + i, lane)) << lane;
  }
  return event_.mask == Bits::first(by_.grid.block_threads() - 32 * event_.warp) ? repeating : 0;
}

bool RaceDetector::examine_cell(uint64_t cell, unsigned lane) const {
  // A thread that reads what it has itself stored gets that value, however many others store the same.
  auto was_stored_by = [&](Stamp write, Stamp read) {
    return thread_of(write) == thread_of(read) || (write & kStoredTogether && warp_of(write) == warp_of(read));
  };
  Stamp repeated = 0;
  for (Row row : {Row::Write, Row::FirstUpdate, Row::LastUpdate, Row::FirstRead, Row::LastRead}) {
    bool is_read = row == Row::FirstRead || row == Row::LastRead;
    const Stamp* cells = history_.row_since(row, horizon_);
    if (!cells || cells[cell] < horizon_ || (is_read && !site_.has(abi::kSiteWrites))) continue;
    // The first lane of this event to store the value has been compared with the reads.
    if (is_read && (repeated & ~kStoredTogether) >> 5 == warp_stamp_ >> 5) break;
    Stamp earlier = cells[cell];
    std::optional<ThreadId> author = author_of(earlier);
    std::optional<Hazard> hazard = author ? hazard_of(earlier, *author, lane) : std::nullopt;
    if (!hazard) continue;
    if (has_value(site_) && has_value(by_.grid.module.site_of(earlier, site_)) && stores_same_value(earlier, lane)) {
      repeated = earlier;
    } else if (is_read ? !(repeated && was_stored_by(repeated, earlier))
                       : site_.has(abi::kSiteWrites) || author->block != by_.order.block ||
                             !was_stored_by(earlier, warp_stamp_ + lane)) {
      report(cell, lane, earlier, *author, *hazard);
      if (*hazard < Hazard::Peek) break;
    }
  }
  return repeated >= turn_start_ && warp_of(repeated) == event_.warp;
}

void RaceDetector::examine_extra_rows(Run run) const {
  bool writes = site_.has(abi::kSiteWrites);
  Stamp start = !object_.is_shared() || by_.cluster_start ? horizon_ : by_.order.start;
  for (unsigned row = Row::AsynchronousWrite; history_.rows() >> row && (writes || row == Row::AsynchronousWrite);
       ++row) {
    bool is_asynchronous = row < Row::ReadsOfWarps;
    Stamp horizon = is_asynchronous ? start : horizon_, cleared = 0;
    Stamp* cells = history_.row_since(row, horizon);
    for (uint64_t i = 0; cells && i < run.cells; ++i) {
      Stamp& earlier = cells[run.first + i];
      // The lanes of another warp all stand alike to this one.
      if (earlier < horizon || (earlier == cleared && warp_of(earlier) != event_.warp)) continue;
      std::optional<ThreadId> author = author_of(earlier);
      if (!author) continue;
      unsigned thread = thread_of(run.stamp(i));
      std::optional<Hazard> hazard;
      // A block far away is taken to have waited before it told others of its work.
      if (is_asynchronous && (object_.is_shared() || author->block == by_.order.block)) {
        auto completion = abi::Completion(by_.grid.module.site_of(earlier, site_).detail);
        if (object_.is_shared() && !by_.cluster_start && by_.in_flight.is_over_for_all(earlier, completion)) {
          earlier = 0;
        } else if (!by_.in_flight.is_over(earlier, author->block, completion, row == Row::AsynchronousWrite, thread)) {
          hazard = Hazard::InFlight;
        }
      } else {
        hazard = hazard_of(earlier, *author, thread % 32);
      }
      if (hazard) report(run.first + i, thread % 32, earlier, *author, *hazard);
      cleared = hazard ? 0 : earlier;
    }
  }
}

void RaceDetector::require_proxy_fence(Run run) const {
  const Stamp* writes = history_.row_since(Row::Write, by_.cluster.start());
  Stamp cleared = 0;
  for (uint64_t i = 0; writes && i < run.cells; ++i) {
    Stamp write = writes[run.first + i];
    if (write < by_.cluster.start() || std::exchange(cleared, write >> 5) == write >> 5) continue;
    std::optional<ThreadId> author = author_of(write);
    unsigned thread = thread_of(run.stamp(i));
    if (author && !by_.cluster.has_proxy_fence(write, author->block, by_.rank, thread))
      report(run.first + i, thread % 32, write, *author, Hazard::ProxyFence);
  }
}

bool RaceDetector::stores_same_value(Stamp earlier, unsigned lane) const {
  uint64_t address = event_.operands[0][lane], bits = 0;
  auto value = uint32_t(event_.operands[2][lane]);
  // A lane of this very event has not stored yet.
  unsigned other = thread_of(earlier) % 32;
  if ((earlier & ~kStoredTogether) == warp_stamp_ + other && event_.mask >> other & 1 &&
      event_.operands[0][other] == address)
    return uint32_t(event_.operands[2][other]) == value;
  std::memcpy(&bits, by_.grid.bytes_at(address), site_.bytes);
  return abi::digest(bits) == value;
}

unsigned RaceDetector::lane_with_other_value(unsigned lane, unsigned count) const {
  const uint64_t* values = event_.operands[2];
  unsigned other = lane + 1;
  while (other < lane + count - 1 && uint32_t(values[other]) == uint32_t(values[lane])) ++other;
  return other;
}

void RaceDetector::observe(unsigned lane, uint64_t offset) {
  Stamp* firsts = site_.has(abi::kSiteAtomic) ? history_.row_since(Row::FirstUpdate, horizon_) : nullptr;
  if (!firsts) return;
  Stamp* lasts = history_.row_since(Row::LastUpdate, horizon_);
  unsigned shift = history_.cell_shift();
  for (uint64_t cell = offset >> shift; cell < (offset + site_.bytes) >> shift; ++cell) {
    firsts[cell] = site_.has(abi::kSiteWrites) ? warp_stamp_ + lane : 0;
    if (lasts) lasts[cell] = 0;
  }
}

}  // namespace heddle::check
