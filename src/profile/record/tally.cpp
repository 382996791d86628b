#include "profile/record/tally.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::profile {
namespace {

constexpr auto kLaneBits = [] {
  std::array<uint64_t, kLanes> bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = uint64_t{1} << lane;
  return bits;
}();

/// Whether `difference(lane)` is 0 in every active lane. Written so that it becomes a few vector instructions.
[[gnu::always_inline]] inline bool is_zero_in(uint64_t mask, auto difference) {
  uint64_t any = 0;
  if (mask == ~0U) {
    for (unsigned lane = 0; lane < kLanes; ++lane) any |= difference(lane);
  } else {
    for (unsigned lane = 0; lane < kLanes; ++lane) any |= difference(lane) & -uint64_t{(mask & kLaneBits[lane]) != 0};
  }
  return any == 0;
}

void add_access(Counters& counters, RequestType type, const Tally::AccessCounts& access) {
  uint64_t bytes = access.lanes * type.bytes;
  bool is_atomic = type.is_atomic();
  if (is_atomic) counters.atomics += access.lanes;
  if (type.memory == Memory::Constant) {
    counters.constant_requests += access.requests;
    counters.constant_addresses += access.units;
  } else if (type.memory == Memory::Local) {
    (type.operation == Operation::Load ? counters.local_load_requests : counters.local_store_requests) +=
        access.requests;
    counters.local_bytes += bytes;
  } else if (type.memory == Memory::Shared) {
    counters.shared_requests += access.requests;
    counters.shared_wavefronts += access.units;
    counters.shared_wavefronts_ideal += access.ideal;
    counters.shared_bytes += bytes;
    counters.shared_atomic_requests += is_atomic ? access.requests : 0;
    counters.shared_atomic_collisions += is_atomic ? access.collisions : 0;
  } else if (is_atomic) {
    counters.global_atomic_requests += access.requests;
    counters.global_atomic_sectors += access.units;
    counters.global_atomic_collisions += access.collisions;
  } else if (type.operation == Operation::Store) {
    counters.global_store_requests += access.requests;
    counters.global_store_sectors += access.units;
    counters.global_store_sectors_ideal += access.ideal;
    counters.global_store_bytes += bytes;
  } else {
    counters.global_load_requests += access.requests;
    counters.global_load_sectors += access.units;
    counters.global_load_sectors_ideal += access.ideal;
    counters.global_load_bytes += bytes;
  }
}

void clear_counts(Tally::AccessCounts& access) {
  access.requests = access.lanes = access.units = access.ideal = access.collisions = 0;
}

}  // namespace

void Tally::take(Tally& other) {
  for (size_t site = 0; site < blocks.size(); ++site) {
    Block from = std::exchange(other.blocks[site], {});
    blocks[site].warps += from.warps;
    blocks[site].lanes += from.lanes;
    blocks[site].divergent += from.divergent;
  }
  for (size_t site = 0; site < accesses.size(); ++site) {
    AccessCounts &to = accesses[site], &from = other.accesses[site];
    if (from.requests == 0) continue;
    for (auto count : {&AccessCounts::requests, &AccessCounts::lanes, &AccessCounts::units, &AccessCounts::ideal,
                       &AccessCounts::collisions})
      to.*count += std::exchange(from.*count, 0);
    if (from.sample_rank && (to.sample_rank == 0 || from.sample.beats(to.sample))) {
      to.sample = from.sample;
      to.sample_rank = from.sample_rank;
      to.sample_is_new = true;
    }
    from.sample_rank = 0;
  }
}

std::map<SourceLine, Counters> Tally::take_lines(const ProfileSites& sites) {
  std::map<SourceLine, Counters> lines;
  for (size_t site = 0; site < blocks.size(); ++site) {
    Block block = std::exchange(blocks[site], {});
    if (block.warps == 0) continue;
    for (const auto& [line, work] : sites.blocks[site].lines) {
      lines[line].add(work.per_warp, block.warps);
      lines[line].add(work.per_lane, block.lanes);
    }
    lines[sites.blocks[site].last_line].divergent_branches += block.divergent;
  }
  for (size_t site = 0; site < accesses.size(); ++site) {
    if (accesses[site].requests)
      add_access(lines[sites.accesses[site].line], sites.accesses[site].type, accesses[site]);
    clear_counts(accesses[site]);
  }
  return lines;
}

[[gnu::always_inline]] inline void EventCounter::count_access(uint32_t site, uint32_t mask,
                                                              const abi::WarpEvent& event) {
  const AccessSite& instruction = sites_.accesses[site];
  mask &= instruction.lanes;
  if (mask == 0) return;
  Tally::AccessCounts& access = tally.accesses[site];
  unsigned lanes = std::popcount(mask);
  ++access.requests;
  access.lanes += lanes;
  if (instruction.type.memory == Memory::Local) return;

  const uint64_t* addresses = event.operands[0];
  uint64_t first = addresses[std::countr_zero(mask)];
  Pattern& pattern = patterns_[site];
  if (pattern.mask != mask ||
      !is_zero_in(mask, [&](unsigned lane) { return addresses[lane] - first - pattern.distances[lane]; })) {
    for (unsigned lane = 0; lane < kLanes; ++lane) pattern.distances[lane] = addresses[lane] - first;
    pattern.mask = mask;
    pattern.known = 0;
  }
  RequestCost& cost = pattern.costs[first % kSectorBytes];
  if (uint32_t bit = 1U << first % kSectorBytes; !(pattern.known & bit)) {
    cost = cost_of(instruction.type, mask, addresses);
    pattern.known |= bit;
  }
  access.units += cost.units;
  access.ideal += cost.ideal;
  access.collisions += cost.collisions;

  if (uint32_t rank = Sample::rank_of(cost, lanes); rank > access.sample_rank) {
    access.sample_rank = rank;
    access.sample = {instruction.type, cost, uint16_t(event.warp), mask, block};
    std::copy_n(addresses, kLanes, access.sample.addresses.begin());
  }
}

[[gnu::always_inline]] inline void EventCounter::count(const abi::WarpEvent& event) {
  if (event.mask == 0) return;
  switch (Event(event.kind)) {
    case Event::Branch: {
      const uint64_t* choices = event.operands[0];
      uint64_t first = choices[std::countr_zero(event.mask)];
      tally.blocks[event.site].divergent +=
          !is_zero_in(event.mask, [&](unsigned lane) { return choices[lane] ^ first; });
      [[fallthrough]];
    }
    case Event::Block:
      ++tally.blocks[event.site].warps;
      tally.blocks[event.site].lanes += std::popcount(event.mask);
      return;
    case Event::Access: return count_access(event.site, event.mask, event);
    case Event::GenericAccess:
      for (uint32_t memory = 0; memory <= uint32_t(Memory::Local); ++memory) {
        uint32_t mask = 0;
        for (unsigned lane = 0; lane < kLanes; ++lane) mask |= uint32_t{event.operands[1][lane] == memory} << lane;
        count_access(event.site + memory, mask & event.mask, event);
      }
  }
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,bmi2,popcnt")]] void EventCounter::count_with_avx2(const abi::WarpEvent& event) {
  count(event);
}
#endif

[[gnu::noinline]] void EventCounter::count_portably(const abi::WarpEvent& event) { count(event); }

void EventCounter::add(const abi::WarpEvent& event) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return count_with_avx2(event);
#endif
  count_portably(event);
}

}  // namespace heddle::profile
