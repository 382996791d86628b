#include "profile/estimate/atomics.h"

#include <algorithm>
#include <bit>

#include "profile/estimate/rates.h"

namespace heddle::profile {
namespace {

/// So many that updates which are spread evenly give none a share that matters.
constexpr unsigned kBucketBits = 10, kBuckets = 1 << kBucketBits;

unsigned bucket_of(uint64_t place) { return uint32_t(place) * 0x9e3779b1 >> (32 - kBucketBits); }

/// The assembler makes one update of a whole warp's to an integer, if it sees that they have one address.
bool is_combined(const AccessSite& site) {
  return site.is_uniform && !site.adds_floats && site.type.operation == Operation::Atomic;
}

}  // namespace

uint32_t shared_turns(const AccessSite& site, uint32_t mask, const uint64_t* addresses, RequestCost cost,
                      uint32_t warps) {
  if (cost.collisions == 0) return cost.units;
  if (is_combined(site)) return 1;
  // The hardware counts the lanes that add 1 to a word. With few of them, that saves too little to be worth working
  // out.
  constexpr unsigned kFewCollisions = 5;
  if (site.adds_one && cost.collisions > kFewCollisions)
    return cost_of({Memory::Shared, Operation::Load, site.type.bytes}, mask, addresses).units;
  double rivals = double(warps) * cost.collisions / (std::popcount(mask) - cost.collisions);
  return cost.units + (site.adds_floats ? uint32_t(kRetriesPerRival * rivals) : 0);
}

uint32_t AtomicLoad::add(const AccessSite& site, uint32_t mask, const uint64_t* addresses, RequestCost cost,
                         uint64_t base) {
  cycles_.resize(size_t{2} * kBuckets);
  uint32_t turns = 0;
  auto add_turns = [&](uint32_t lanes, uint32_t count) {
    for (; lanes; lanes &= lanes - 1, turns += count) {
      uint64_t offset = addresses[std::countr_zero(lanes)] - base;
      cycles_[bucket_of(offset / kSliceBytes)] += count * (site.type.bytes > 4 ? kWideSliceCycles : kSliceCycles);
      cycles_[kBuckets + bucket_of(offset / kSectorBytes)] +=
          count * (site.adds_floats ? kFloatTurnCycles : kIntegerTurnCycles);
    }
  };
  if (cost.collisions + 1 == std::popcount(mask)) {
    add_turns(mask & -mask, is_combined(site) ? 1 : cost.collisions + 1);
    return turns;
  }
  for (uint32_t distinct = 0; mask; mask ^= distinct) {
    distinct = cost.collisions ? first_users(mask, addresses, 0) : mask;
    add_turns(first_users(distinct, addresses, std::countr_zero(kSectorBytes)), 1);
  }
  return turns;
}

void AtomicLoad::take(AtomicLoad& other) {
  cycles_.resize(std::max(cycles_.size(), other.cycles_.size()));
  for (size_t bucket = 0; bucket < other.cycles_.size(); ++bucket) cycles_[bucket] += other.cycles_[bucket];
  other.cycles_.clear();
}

double AtomicLoad::busiest_cycles() const { return cycles_.empty() ? 0 : std::ranges::max(cycles_); }

}  // namespace heddle::profile
