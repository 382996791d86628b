#include "profile/estimate/second_level.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace heddle::profile {
namespace {

/// Sorting and replaying so many takes about a millisecond.
constexpr size_t kMostEntries = 8192;

/// Bits for the four sectors of a line: those with any of the bytes, or with all of theirs.
uint8_t sectors_of(const LineBytes& bytes, bool whole) {
  uint8_t sectors = 0;
  for (unsigned sector = 0; sector < 4; ++sector) {
    auto own = uint32_t(bytes[sector / 2] >> sector % 2 * kSectorBytes);
    sectors |= (whole ? own == ~0U : own != 0) << sector;
  }
  return sectors;
}

/// DRAM is read two sectors at a time.
uint8_t with_partners(uint8_t sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

struct LineState {
  uint8_t fetched = 0;
  LineBytes written = {};
  uint32_t writer = 0;
  uint32_t visits = 0;          ///< The writes that came to a sector which was not yet there.
  uint64_t fetched_in = ~0ULL;  ///< An epoch.
};

}  // namespace

void LineSample::reset(unsigned level) {
  excluded_ = level ? ~0U << (32 - level) : 0;
  log_.clear();
  slots_.clear();
}

void LineSample::add(uint64_t offset, uint64_t epoch, uint32_t site, const LineBytes& bytes) {
  merge({epoch, offset & -uint64_t{kLineBytes}, site, bytes, 1});
}

uint16_t& LineSample::slot_of(const Use& use) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  for (size_t at = (((use.epoch + use.site) * kOdd >> 20) + use.offset) * kOdd >> 40;; ++at) {
    uint16_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) return slot;
    const Use& own = log_[slot - 1];
    if (own.offset == use.offset && own.epoch == use.epoch && own.site == use.site) return slot;
  }
}

void LineSample::merge(const Use& use) {
  if (2 * log_.size() >= slots_.size()) exclude(excluded_);
  if (hash(use.offset) & excluded_ || log_.size() > kMostEntries) return;
  if (uint16_t& slot = slot_of(use); slot == 0) {
    log_.push_back(use);
    slot = uint16_t(log_.size());
  } else {
    Use& own = log_[slot - 1];
    for (int half : {0, 1}) own.bytes[half] |= use.bytes[half];
    own.touches += use.touches;
  }
  while (log_.size() > kMostEntries && excluded_ != ~0U) exclude(excluded_ >> 1 | 1U << 31);
}

void LineSample::exclude(uint32_t bits) {
  excluded_ = bits;
  std::erase_if(log_, [&](const Use& use) { return (hash(use.offset) & bits) != 0; });
  slots_.assign(std::bit_ceil(4 * log_.size() + 256), 0);
  for (size_t place = 0; place < log_.size(); ++place) slot_of(log_[place]) = uint16_t(place + 1);
}

void LineSample::take(LineSample& other) {
  if (other.excluded_ > excluded_) exclude(other.excluded_);
  for (const Use& use : other.log_) merge(use);
  other.reset(0);
}

std::vector<SecondLevelCounts> LineSample::simulate(const Rates& rates, double share,
                                                    std::span<const AccessSite> sites) const {
  std::vector<Use> log = log_;
  std::ranges::sort(log, {}, [](const Use& use) { return std::tie(use.epoch, use.site, use.offset); });
  double scale = std::ldexp(1, std::popcount(excluded_)) / share;
  std::vector<SecondLevelCounts> counts(sites.size());
  auto fetch = [&](uint32_t site, uint8_t sectors) {
    counts[site].read_bytes += scale * kSectorBytes * std::popcount(sectors);
    counts[site].dram_lines += sectors ? scale : 0;
  };
  auto gaps_of = [](const LineState& line) {
    return uint8_t(sectors_of(line.written, false) & ~sectors_of(line.written, true) & ~line.fetched);
  };
  auto write_back = [&](const LineState& line) {
    uint8_t dirty = sectors_of(line.written, false);
    counts[line.writer].written_bytes += scale * kSectorBytes * std::popcount(dirty);
    counts[line.writer].dram_lines += dirty ? scale : 0;
    // A sector is written whole, so the rest of it must be read first. That does not wait for the line's other sectors.
    fetch(line.writer, gaps_of(line));
    if (gaps_of(line)) counts[line.writer].dram_lines += scale * 2 * (line.visits - 1);
  };

  Cache<LineState> cache(rates.l2_bytes / kLineBytes / scale);
  for (const Use& use : log) {
    LineState& line = cache.use(use.offset, write_back);
    Operation operation = sites[use.site].type.operation;
    if (operation != Operation::Store) {
      uint8_t wanted = sectors_of(use.bytes, false) & ~sectors_of(line.written, true) & ~line.fetched;
      if (wanted) line.fetched_in = use.epoch;
      fetch(use.site, with_partners(wanted) & ~line.fetched);
      line.fetched |= with_partners(wanted);
      counts[use.site].touches += scale * double(use.touches);
      counts[use.site].waits += line.fetched_in == use.epoch ? scale * double(use.touches) : 0;
    }
    if (operation == Operation::Load) continue;
    line.visits += (sectors_of(use.bytes, false) & ~sectors_of(line.written, false) & ~line.fetched) != 0;
    for (int half : {0, 1}) line.written[half] |= use.bytes[half];
    line.writer = use.site;
  }
  cache.for_each([&](const LineState& line, double age) {
    if (age >= (gaps_of(line) ? kPartialWriteBackAge : kWriteBackAge)) write_back(line);
  });
  return counts;
}

}  // namespace heddle::profile
