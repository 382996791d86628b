#include "profile/model/request.h"

#include <algorithm>
#include <bit>

#include "support/lane_vectors.h"

namespace heddle::profile {

// Values are compared by 32 bits, with the higher ones folded in, so they are told apart within any aligned 4 GiB and
// nearly always beyond.
HEDDLE_FOR_EACH_ISA uint32_t first_users(uint32_t mask, const uint64_t* addresses, unsigned shift) {
  constexpr uint32_t kOdd = 0x9e3779b1;
  LaneValues values = HEDDLE_LANES(addresses) >> shift;
  LaneWords keys = __builtin_convertvector(values, LaneWords) + __builtin_convertvector(values >> 32, LaneWords) * kOdd;
  alignas(64) uint32_t each[kLanes];
  __builtin_memcpy(each, &keys, sizeof each);
  uint32_t repeats = 0;
  for (uint32_t left = mask; left; left &= left - 1)
    repeats |= HEDDLE_LANES_WHERE(keys == each[std::countr_zero(left)]) & (left & (left - 1));
  return mask & ~repeats;
}

namespace {

constexpr unsigned kWavefrontBytes = kBanks * kBankBytes;

unsigned divide_up(unsigned count, unsigned size) { return (count + size - 1) / size; }

/// Whether each lane has the address of the lane `distance` away in its group of four, or one of the two is idle.
bool lanes_pair_up(uint32_t mask, const uint64_t* addresses, unsigned distance) {
  for (unsigned lane = 0; lane < kLanes; ++lane)
    if ((mask >> lane & mask >> (lane ^ distance) & 1) && addresses[lane] != addresses[lane ^ distance]) return false;
  return true;
}

/// A bank gives one word in a wavefront, to any number of lanes unless they are atomics. Aligned accesses of one width
/// that share any bank share their first, so only that is counted.
unsigned busiest_bank(Operation operation, uint32_t lanes, const uint64_t* addresses) {
  if (operation != Operation::Atomic) lanes = first_users(lanes, addresses, std::countr_zero(kBankBytes));
  uint8_t words[kBanks] = {}, most = 0;
  for (; lanes; lanes &= lanes - 1)
    most = std::max(most, ++words[addresses[std::countr_zero(lanes)] / kBankBytes % kBanks]);
  return most;
}

/// Lanes are served in phases of as many as 128 bytes hold. Two phases of a load run as one if they do not
/// conflict, and either their lanes come in pairs or they are the only busy two of four.
unsigned wavefronts(RequestType type, uint32_t mask, const uint64_t* addresses) {
  auto serve = [&](uint32_t lanes) { return busiest_bank(type.operation, lanes, addresses); };
  if (type.bytes <= kBankBytes) return serve(mask);
  bool is_load = type.operation == Operation::Load;
  if (is_load && std::popcount(mask) <= 16 && std::has_single_bit(first_users(mask, addresses, 0))) return 1;
  unsigned phase = kWavefrontBytes / type.bytes, total = 0;
  for (unsigned first = 0; first < kLanes; first += 2 * phase) {
    uint32_t low = mask & ((1U << phase) - 1) << first, high = mask & ((1U << phase) - 1) << (first + phase);
    uint32_t both = low | high;
    bool is_alone = type.bytes == 16 && both == mask;
    bool may_join = is_load && (is_alone || lanes_pair_up(both, addresses, 1) || lanes_pair_up(both, addresses, 2));
    total += may_join && serve(both) == 1 ? 1 : serve(low) + serve(high);
  }
  return total;
}

RequestCost shared_cost(RequestType type, uint32_t mask, const uint64_t* addresses) {
  unsigned passes = type.operation == Operation::CompareAndSwap ? 2 : 1;
  if (type.is_atomic()) type.operation = Operation::Atomic;
  unsigned units = wavefronts(type, mask, addresses);
  return {.units = uint8_t(passes * units),
          .ideal = uint8_t(passes * std::min(units, divide_up(std::popcount(mask) * type.bytes, kWavefrontBytes))),
          .collisions = uint8_t(type.is_atomic() ? std::popcount(mask ^ first_users(mask, addresses, 0)) : 0)};
}

}  // namespace

RequestCost cost_of(RequestType type, uint32_t mask, const uint64_t addresses[kLanes]) {
  if (type.memory == Memory::Shared) return shared_cost(type, mask, addresses);
  if (type.memory == Memory::Local) return {};
  if (type.memory == Memory::Constant)
    return {.units = uint8_t(std::popcount(first_users(mask, addresses, 0))), .ideal = 1};
  uint32_t in_new_sectors = first_users(mask, addresses, std::countr_zero(kSectorBytes));
  uint32_t distinct = in_new_sectors == mask ? mask : first_users(mask, addresses, 0);
  return {.units = uint8_t(std::popcount(in_new_sectors)),
          .ideal = uint8_t(divide_up(std::popcount(distinct) * type.bytes, kSectorBytes)),
          .collisions = uint8_t(std::popcount(mask ^ distinct))};
}

}  // namespace heddle::profile
