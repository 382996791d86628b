#include "check/race_detector.h"

namespace heddle::check {
namespace {

using Row = AccessHistory::Row;

/// A volatile access is atomic enough for an atomic one, but two of them are a program that relies on lockstep.
bool are_atomic_together(const CheckSite& a, const CheckSite& b, bool is_one_block) {
  auto peeks = [](const CheckSite& read, const CheckSite& write) {
    return read.has(abi::kSiteMayPeek) && write.event == abi::CheckEvent::Update;
  };
  if (peeks(a, b) || peeks(b, a)) return true;
  uint32_t either = a.flags | b.flags;
  return a.is_strong() && b.is_strong() && either & abi::kSiteAtomic &&
         (is_one_block || !(either & abi::kSiteBlockScope));
}

bool has_value(const CheckSite& site) { return site.event == abi::CheckEvent::Store && !site.has(abi::kSiteNoValue); }

}  // namespace

uint32_t RaceDetector::EventAccesses::examine(Run run) const {
  uint32_t repeating = 0;
  for (uint64_t i = 0; i < run.cells; ++i) {
    unsigned lane = thread_of(run.stamp(i)) % 32;
    repeating |= uint32_t(examine_cell(run.first + i, lane)) << lane;
  }
  return is_whole_warp_ ? repeating : 0;
}

bool RaceDetector::EventAccesses::examine_cell(uint64_t cell, unsigned lane) const {
  Grid& grid = detector_.grid_;
  ThreadId self{detector_.block_, 32 * event_.warp + lane};
  auto same_warp = [](Stamp a, Stamp b) { return thread_of(a) / 32 == thread_of(b) / 32; };
  // A thread that reads what it has itself stored gets that value, however many others store the same.
  auto was_stored_by = [&](Stamp write, Stamp read) {
    return thread_of(write) == thread_of(read) || (write & kStoredTogether && same_warp(write, read));
  };
  Stamp repeated = 0;
  for (Row row : {Row::Write, Row::FirstUpdate, Row::LastUpdate, Row::FirstRead, Row::LastRead}) {
    bool is_read = row == Row::FirstRead || row == Row::LastRead;
    const Stamp* cells = history_.row_since(row, horizon_);
    if (!cells || cells[cell] < horizon_ || (is_read && !site_.has(abi::kSiteWrites))) continue;
    // The first lane of this event to store the value has been compared with the reads.
    if (is_read && (repeated & ~kStoredTogether) >> 5 == warp_stamp_ >> 5) break;
    Stamp earlier = cells[cell];
    std::optional<uint64_t> block =
        object_.is_shared() || earlier >= turn_start_ ? self.block : grid.order.block_of(earlier);
    if (!block) continue;
    const CheckSite& other = grid.checker.sites.of(earlier);
    if (are_atomic_together(site_, other, *block == self.block) ||
        detector_.order_.is_before(earlier, *block, self.thread))
      continue;
    if (has_value(site_) && has_value(other) && stores_same_value(earlier, lane)) {
      repeated = earlier;
    } else if (is_read ? !(repeated && was_stored_by(repeated, earlier))
                       : site_.has(abi::kSiteWrites) || *block != self.block ||
                             !was_stored_by(earlier, warp_stamp_ + lane)) {
      grid.findings.race({site_, self, event_.operands[0][lane]}, other, {*block, thread_of(earlier)}, object_);
      break;
    }
  }
  return repeated >= turn_start_ && same_warp(repeated, warp_stamp_);
}

bool RaceDetector::EventAccesses::stores_same_value(Stamp earlier, unsigned lane) const {
  uint64_t address = event_.operands[0][lane], bits = 0;
  auto value = uint32_t(event_.operands[2][lane]);
  // A lane of this very event has not stored yet.
  unsigned other = thread_of(earlier) % 32;
  if ((earlier & ~kStoredTogether) == warp_stamp_ + other && event_.mask >> other & 1 &&
      event_.operands[0][other] == address)
    return uint32_t(event_.operands[2][other]) == value;
  std::memcpy(&bits, detector_.grid_.bytes_at(address), site_.bytes);
  return abi::digest(bits) == value;
}

unsigned RaceDetector::EventAccesses::lane_with_other_value(unsigned lane, unsigned count) const {
  const uint64_t* values = event_.operands[2];
  unsigned other = lane + 1;
  while (other < lane + count - 1 && uint32_t(values[other]) == uint32_t(values[lane])) ++other;
  return other;
}

void RaceDetector::observe(const abi::WarpEvent& event, unsigned lane, CheckSite& site, Object& object) {
  AccessHistory& history = object.accesses;
  if (!site.has(abi::kSiteAtomic)) return;
  Stamp* firsts = history.row_since(Row::FirstUpdate, grid_.order.start);
  if (!firsts) return;
  Stamp* lasts = history.row_since(Row::LastUpdate, grid_.order.start);
  uint64_t offset = event.operands[0][lane] - object.address;
  Stamp own = grid_.order.clock | grid_.checker.sites.stamp_of(site) | (32 * event.warp + lane);
  unsigned shift = history.cell_shift();
  if (site.has(abi::kSiteWrites)) history.row_to_write(Row::FirstUpdate, grid_.order.clock);
  for (uint64_t cell = offset >> shift; cell < (offset + site.bytes) >> shift; ++cell) {
    firsts[cell] = site.has(abi::kSiteWrites) ? own : 0;
    if (lasts) lasts[cell] = 0;
  }
}

}  // namespace heddle::check
