#include "profile/record/event_counter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "abi/cooperation_abi.h"

namespace heddle::profile {

EventCounter::EventCounter(const KernelModel& kernel, bool follows_gpu_time)
    : tally(kernel.sites),
      follower(kernel),
      clocks(follows_gpu_time && !kernel.sites.clocks.empty() ? std::make_unique<WarpClocks>(kernel) : nullptr),
      sites_(kernel.sites) {
  patterns_.reserve(sites_.accesses.size());
  for (const AccessSite& site : sites_.accesses)
    patterns_.push_back({.is_global = site.type.memory == Memory::Global,
                         .is_shared = site.type.memory == Memory::Shared,
                         .is_atomic = site.type.is_atomic()});
}

void EventCounter::begin_run(const RunPlan* plan, uint64_t clock, int64_t memory_offset) {
  ahead_ = memory_offset + kLineBytes;
  is_following_ = plan != nullptr;
  if (plan) follower.begin_run(*plan);
  if (clocks) clocks->begin_run(*plan, clock);
}

void EventCounter::begin_block(uint64_t index, uint64_t shared_window) {
  block_ = index;
  shared_window_ = shared_window;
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
  uint64_t first = addresses[pattern.first_lane];
  if (pattern.event_mask != mask ||
      (pattern.mask & HEDDLE_LANES_WHERE(HEDDLE_LANES(addresses) - first != pattern.distances))) [[unlikely]] {
    settle(site);
    pattern.event_mask = mask;
    pattern.mask = mask & sites_.accesses[site].lanes;
    pattern.first_lane = std::countr_zero(pattern.mask) % kLanes;
    first = addresses[pattern.first_lane];
    pattern.distances = HEDDLE_LANES(addresses) - first;
    pattern.known = 0;
  }
  mask = pattern.mask;
  if (mask == 0) return;
  unsigned place = first % kSectorBytes;
  if (place != pattern.place) [[unlikely]]
    start_streak(place, site, warp, addresses);
  ++pattern.streak;
  if (first >= abi::kPeerDistance && pattern.is_shared) {
    ++tally.accesses[site].peer_requests;
    follower.seen.requests[site].to_peers += is_following_;
  }
  if (!is_following_) return;
  if (pattern.is_global) {
    // Blocks run singly here, so the CPU does not foresee that the next one reads on along each row of a tile.
    for (uint64_t address : {first, addresses[kLanes - 1]})
      __builtin_prefetch(reinterpret_cast<const void*>(address + ahead_));
    follower.requested(site, warp, mask, addresses);
  }
  if (pattern.is_atomic) follower.updated(site, mask, addresses, pattern.costs[place]);
  if (clocks) clocks->requested(site, warp, mask, addresses, pattern.costs[place]);
}

[[gnu::noinline]] void EventCounter::start_streak(unsigned place, uint32_t site, uint32_t warp,
                                                  const uint64_t* addresses) {
  Pattern& pattern = patterns_[site];
  if (pattern.streak) pattern.repeats[pattern.place] += std::exchange(pattern.streak, 0);
  pattern.place = place;
  if (pattern.used >> place & 1) return;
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
  if (pattern.streak) pattern.repeats[pattern.place] += std::exchange(pattern.streak, 0);
  pattern.place = kSectorBytes;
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

// The kernel takes the shared memory of a peer for global memory.
void EventCounter::count_generic(const abi::WarpEvent& event) {
  constexpr uint64_t kReach = uint64_t{abi::kMaxClusterBlocks - 1} * abi::kPeerDistance, kMostShared = 1 << 18;
  auto lanes_in = [&](Memory memory) {
    return event.mask & HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[1]) == uint32_t(memory));
  };
  LaneValues offsets = HEDDLE_LANES(event.operands[0]) - shared_window_;
  uint32_t peers = shared_window_
                       ? lanes_in(Memory::Global) & HEDDLE_LANES_WHERE(offsets + kReach < 2 * kReach + kMostShared) &
                             HEDDLE_LANES_WHERE(offsets % abi::kPeerDistance < kMostShared)
                       : 0;
  for (Memory memory : {Memory::Global, Memory::Shared, Memory::Local})
    count_access(event.site + uint32_t(memory), lanes_in(memory) & ~peers, event.warp, event.operands[0]);
  if (!peers) return;
  auto addresses = __builtin_bit_cast(std::array<uint64_t, kLanes>, offsets & UINT32_MAX);
  count_access(event.site + uint32_t(Memory::Shared), peers, event.warp, addresses.data());
}

void EventCounter::add_transfer(uint32_t thread, std::span<const cpu::BlockObserver::Range> read,
                                std::span<const cpu::BlockObserver::Range> written) {
  auto& [site, lanes] = copies_[thread / kLanes];
  if (site >= sites_.accesses.size() || !sites_.accesses[site].is_bulk) return;
  RequestType type = sites_.accesses[site].type;
  bool is_load = type.operation == Operation::Load;
  // A multicast is told once for each block that gets it, and a `wgmma` writes nothing.
  bool is_new = lanes >> thread % kLanes & 1;
  if (!is_new && written.empty()) return;
  lanes &= ~(1U << thread % kLanes);
  Tally::AccessCounts& access = tally.accesses[site];
  access.requests += is_new;
  for (auto [address, bytes] : is_load ? read : written) {
    access.bulk_bytes += is_new ? bytes : 0;
    if (is_new && is_following_ && type.memory == Memory::Global)
      follower.copied(site, thread / kLanes, address, bytes);
  }
  if (is_following_)
    follower.delivered(site, (is_load ? written : read)[0].address, (is_load ? written : read)[0].bytes, is_new);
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
    case Event::GenericAccess: return count_generic(event);
    case Event::Bulk: copies_[event.warp] = {event.site, event.mask}; return;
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
