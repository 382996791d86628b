#include "profile/record/event_counter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::profile {

EventCounter::EventCounter(const KernelModel& kernel, bool follows_gpu_time)
    : tally(kernel.sites),
      follower(kernel),
      clocks(follows_gpu_time && !kernel.sites.clocks.empty() ? std::make_unique<WarpClocks>(kernel) : nullptr),
      sites_(kernel.sites) {
  patterns_.reserve(sites_.accesses.size());
  for (const AccessSite& site : sites_.accesses)
    patterns_.push_back(
        {.lanes = site.lanes, .is_global = site.type.memory == Memory::Global, .is_atomic = site.type.is_atomic()});
}

void EventCounter::begin_run(const RunPlan* plan, uint64_t clock) {
  is_following_ = plan != nullptr;
  if (plan) follower.begin_run(*plan);
  if (clocks) clocks->begin_run(*plan, clock);
}

void EventCounter::begin_block(uint64_t index) {
  block_ = index;
  if (is_following_) follower.begin_block(index);
  if (clocks) clocks->begin_block();
}

void EventCounter::end_block() {
  if (is_following_) follower.end_block();
}

void EventCounter::end_run() {
  for (uint32_t site = 0; site < patterns_.size(); ++site) settle(site);
}

[[gnu::always_inline]] inline void EventCounter::count_access(uint32_t site, uint32_t mask, uint32_t warp,
                                                              const uint64_t* addresses) {
  Pattern& pattern = patterns_[site];
  mask &= pattern.lanes;
  if (mask == 0) return;
  uint64_t first = addresses[std::countr_zero(mask)];
  if (pattern.mask != mask || (mask & HEDDLE_LANES_WHERE(HEDDLE_LANES(addresses) - first != pattern.distances))) {
    settle(site);
    pattern.distances = HEDDLE_LANES(addresses) - first;
    pattern.mask = mask;
    pattern.known = 0;
  }
  unsigned place = first % kSectorBytes;
  if (pattern.repeats[place]++ == 0) count_first_at(place, site, warp, addresses);
  if (!is_following_) return;
  if (pattern.is_global) follower.requested(site, warp, mask, addresses);
  if (pattern.is_atomic) follower.updated(site, mask, addresses, pattern.costs[place]);
  if (clocks) clocks->requested(site, warp, mask, addresses, pattern.costs[place]);
}

[[gnu::noinline]] void EventCounter::count_first_at(unsigned place, uint32_t site, uint32_t warp,
                                                    const uint64_t* addresses) {
  Pattern& pattern = patterns_[site];
  RequestType type = sites_.accesses[site].type;
  if (!(pattern.known >> place & 1)) pattern.costs[place] = cost_of(type, pattern.mask, addresses);
  pattern.known |= 1U << place;
  pattern.used |= 1U << place;
  Tally::AccessCounts& access = tally.accesses[site];
  uint32_t rank = Sample::rank_of(pattern.costs[place], std::popcount(pattern.mask));
  if (rank <= access.sample_rank || type.memory == Memory::Local) return;
  access.sample_rank = rank;
  access.sample = {type, pattern.costs[place], uint16_t(warp), pattern.mask, block_};
  std::copy_n(addresses, kLanes, access.sample.addresses.begin());
}

[[gnu::noinline]] void EventCounter::settle(uint32_t site) {
  Pattern& pattern = patterns_[site];
  Tally::AccessCounts& access = tally.accesses[site];
  for (; pattern.used; pattern.used &= pattern.used - 1) {
    unsigned place = std::countr_zero(pattern.used);
    uint64_t repeats = std::exchange(pattern.repeats[place], 0);
    RequestCost cost = pattern.costs[place];
    access.requests += repeats;
    access.lanes += repeats * std::popcount(pattern.mask);
    access.units += repeats * cost.units;
    access.ideal += repeats * cost.ideal;
    access.collisions += repeats * cost.collisions;
    if (!is_following_) continue;
    follower.seen.requests[site].count += repeats;
    follower.seen.requests[site].units += repeats * cost.units;
    follower.seen.requests[site].ideal += repeats * cost.ideal;
  }
}

void EventCounter::count_matrix(const abi::WarpEvent& event) {
  constexpr uint32_t kRowsAtOnce = 8, kLanesOfARow = 4;
  const MatrixSite& matrix = sites_.matrices[event.site];
  unsigned any = std::countr_zero(event.mask);
  uint32_t site = matrix.access + (event.operands[1][any] == uint32_t(Memory::Shared));
  uint64_t pitch =
      matrix.has_stride ? uint32_t(event.operands[2][any]) * uint64_t{matrix.element_bits} / 8 : matrix.row_bytes;
  uint32_t lane_bytes = sites_.accesses[site].type.bytes;
  for (uint32_t top = 0; top < matrix.rows; top += kRowsAtOnce) {
    for (uint32_t left = 0; left < matrix.row_bytes; left += kLanesOfARow * lane_bytes) {
      uint64_t addresses[kLanes];
      uint32_t mask = 0;
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        uint32_t row = top + lane / kLanesOfARow, byte = left + lane % kLanesOfARow * lane_bytes;
        addresses[lane] = event.operands[0][any] + row * pitch + byte;
        mask |= uint32_t{row < matrix.rows && byte < matrix.row_bytes} << lane;
      }
      count_access(site, mask, event.warp, addresses);
    }
  }
}

[[gnu::noinline]] void EventCounter::count_rare(const abi::WarpEvent& event) {
  switch (Event(event.kind)) {
    case Event::Matrix: return count_matrix(event);
    case Event::Clock: return clocks ? clocks->reached(event.site, event.warp) : void();
    case Event::GenericAccess:
      for (uint32_t memory = 0; memory <= uint32_t(Memory::Local); ++memory)
        count_access(event.site + memory, event.mask & HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[1]) == memory),
                     event.warp, event.operands[0]);
      return;
    default: return;
  }
}

HEDDLE_FOR_EACH_ISA uint32_t EventCounter::add(const abi::WarpEvent& event) {
  auto kind = Event(event.kind);
  if (event.mask == 0) return 0;
  if (kind == Event::Access) {
    count_access(event.site, event.mask, event.warp, event.operands[0]);
  } else if (kind == Event::Block || kind == Event::Branch) {
    Tally::Block& block = tally.blocks[event.site];
    const uint64_t* choices = event.operands[0];
    if (kind == Event::Branch)
      block.divergent +=
          (event.mask & HEDDLE_LANES_WHERE(HEDDLE_LANES(choices) != choices[std::countr_zero(event.mask)])) != 0;
    ++block.warps;
    block.lanes += std::popcount(event.mask);
    if (is_following_) follower.ran(event.site, event.warp);
    if (clocks) clocks->ran(event.site, event.warp);
  } else {
    count_rare(event);
  }
  return 0;
}

}  // namespace heddle::profile
