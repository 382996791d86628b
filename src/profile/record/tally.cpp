#include "profile/record/tally.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace heddle::profile {
namespace {

using Access = Tally::AccessCounts;
constexpr uint64_t Access::* kAccessCounts[] = {&Access::requests,     &Access::lanes,      &Access::units,
                                                &Access::ideal,        &Access::collisions, &Access::bulk_bytes,
                                                &Access::peer_requests};

void add_bulk_copies(Counters& counters, RequestType type, const Access& access) {
  counters.bulk_copies += access.requests;
  if (type.memory == Memory::Global)
    (type.operation == Operation::Load ? counters.bulk_load_bytes : counters.bulk_store_bytes) += access.bulk_bytes;
}

void add_access(Counters& counters, RequestType type, const Access& access) {
  counters.peer_requests += access.peer_requests;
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
    for (auto count : kAccessCounts) to.*count += std::exchange(from.*count, 0);
    if (from.sample_rank && (to.sample_rank == 0 || from.sample.beats(to.sample))) {
      to.sample = from.sample;
      to.sample_rank = from.sample_rank;
      to.sample_is_new = true;
    }
    from.sample_rank = 0;
  }
}

void Tally::scale(double times) {
  auto scale_all = [&](auto&... counts) { ((counts = std::llround(double(counts) * times)), ...); };
  for (Block& block : blocks) scale_all(block.warps, block.lanes, block.divergent);
  for (AccessCounts& access : accesses)
    for (auto count : kAccessCounts) scale_all(access.*count);
}

bool Tally::has_barriers(const ProfileSites& sites) const {
  for (size_t site = 0; site < blocks.size(); ++site)
    for (const auto& [line, work] : sites.blocks[site].lines)
      if (blocks[site].warps && work.per_warp.barriers) return true;
  return false;
}

BankCounts Tally::banks(const ProfileSites& sites, bool of_stores) const {
  BankCounts counts;
  for (size_t site = 0; site < accesses.size(); ++site) {
    RequestType type = sites.accesses[site].type;
    if (type.memory == Memory::Shared && !type.is_atomic() && !sites.accesses[site].is_bulk &&
        (type.operation == Operation::Store) == of_stores)
      counts.add({accesses[site].requests, accesses[site].units, accesses[site].units - accesses[site].ideal});
  }
  return counts;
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
    const AccessSite& own = sites.accesses[site];
    if (accesses[site].requests)
      (own.is_bulk ? add_bulk_copies : add_access)(lines[own.line], own.type, accesses[site]);
    for (auto count : kAccessCounts) accesses[site].*count = 0;
  }
  return lines;
}

}  // namespace heddle::profile
