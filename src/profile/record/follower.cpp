#include "profile/record/follower.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::profile {

void Follower::begin_run(const RunPlan& plan) {
  plan_ = &plan;
  base_ = plan.base;
  seen.lines.reset(plan.first_level);
}

void Follower::begin_block(uint64_t block) {
  std::ranges::fill(requests_by_warp_, 0);
  latest_tiles_.clear();
  first_epoch_ = plan_->first_epoch(block);
  trace_ = plan_->traces(block) ? &(seen.traces[block] = BlockTrace(plan_->warps)) : nullptr;
}

HEDDLE_FOR_EACH_ISA void Follower::end_block() {
  double instructions = 0, path = 0;
  for (uint32_t site : sites_run_) {
    Runs& runs = runs_[site];
    uint32_t most = 0;
    for (uint32_t count : runs.by_warp) most = std::max(most, count);
    seen.warps[site] += runs.all;
    seen.slowest_warps[site] += most;
    instructions += double(runs.all) * kernel_.instructions[site];
    path += double(most) * kernel_.instructions[site];
    runs = {};
  }
  sites_run_.clear();
  ++seen.blocks;
  seen.squared_instructions += instructions * instructions;
  seen.most_instructions = std::max(seen.most_instructions, instructions);
  seen.longest_path = std::max(seen.longest_path, path);
}

void Follower::add_to_trace(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses) {
  WarpTrace& trace = (*trace_)[warp];
  if (trace.size() < plan_->touches_per_warp)
    trace_request(trace, site, kernel_.sites.accesses[site].type, mask, addresses);
}

void Follower::add_to_sample(uint32_t site, uint32_t warp, uint32_t mask, const uint64_t* addresses) {
  uint64_t epoch = first_epoch_ + (requests_by_warp_[warp] >> plan_->epoch_shift);
  uint64_t lane_bytes = (uint64_t{1} << kernel_.sites.accesses[site].type.bytes) - 1;
  while (mask) {
    uint64_t first = addresses[std::countr_zero(mask)] - base_;
    uint64_t low = 0, high = 0;
    for (uint64_t offset = 0; mask && ((offset = addresses[std::countr_zero(mask)] - base_) ^ first) < kLineBytes;
         mask &= mask - 1) {
      uint64_t bits = lane_bytes << offset % 64, is_high = -(offset / 64 % 2);
      low |= bits & ~is_high, high |= bits & is_high;
    }
    seen.lines.add(first, epoch, site, {low, high});
  }
}

void Follower::copied(uint32_t site, uint32_t warp, uint64_t address, uint64_t bytes) {
  Observations::Requests& requests = seen.requests[site];
  uint64_t epoch = first_epoch_ + (requests_by_warp_[warp] >> plan_->epoch_shift);
  for (uint64_t at = address - base_, end = at + bytes; at != end;) {
    uint64_t first = at % kLineBytes, length = std::min(kLineBytes - first, end - at);
    requests.units += (first + length - 1) / kSectorBytes - first / kSectorBytes + 1;
    // One warp copies for all.
    requests_by_warp_[warp] += ++requests.lines % plan_->warps == 0;
    __uint128_t bits = ~__uint128_t{0} >> (kLineBytes - length) << first;
    if (!(LineSample::hash(at) & seen.lines.excluded()))
      seen.lines.add(at, epoch, site, {uint64_t(bits), uint64_t(bits >> 64)});
    at += length;
  }
}

// A copy that goes where the last one did cannot have started before that was used up.
void Follower::delivered(uint32_t site, uint64_t tile, uint64_t bytes, bool is_first) {
  Observations::Requests& requests = seen.requests[site];
  requests.delivered_bytes += bytes;
  if (!is_first) return;
  ++requests.count;
  requests.unbuffered += std::exchange(latest_tiles_.try_emplace(site, tile).first->second, tile) == tile;
}

}  // namespace heddle::profile
