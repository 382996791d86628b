#include "profile/record/warp_clocks.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::profile {

WarpClocks::WarpClocks(const KernelModel& kernel) : kernel_(kernel), l2_(kernel.rates.l2_bytes / kLineBytes) {
  std::vector<AccessTiming> timings;
  for (const AccessSite& site : kernel.sites.accesses) {
    bool is_global_load = site.type.memory == Memory::Global && site.type.operation != Operation::Store;
    timings.push_back({kRequestCycles, is_global_load ? kL1Latency : kSharedLatency, float(is_global_load)});
  }
  std::vector<double> runs(kernel.sites.blocks.size(), 1);
  for (const auto& function : kernel.functions)
    for (const Loop& loop : function->loops.loops)
      for (uint32_t block : loop.blocks) runs[function->first_site + block] *= 64;
  paths_ = warp_path(kernel, runs, timings);

  for (size_t site = 0; site < runs.size(); ++site) {
    Usage usage;
    for (const auto& [line, own] : kernel.block_usage[site]) usage.add(own);
    pressures_.push_back(*std::max_element(usage.amounts.begin(), usage.amounts.begin() + size_t(Part::Link)));
    has_barrier_.push_back(std::ranges::any_of(kernel.sites.blocks[site].lines,
                                               [](const auto& line) { return line.second.per_warp.barriers > 0; }));
  }
}

void WarpClocks::begin_run(const RunPlan& plan, uint64_t start) {
  plan_ = &plan;
  start_ = double(start);
}

void WarpClocks::begin_block() {
  warps_.fill({.cycles = start_, .reading = start_});
  barriers_passed_ = 0;
  l1_.emplace(kernel_.rates.l1_bytes / kLineBytes);
}

void WarpClocks::requested(uint32_t site, uint32_t index, uint32_t mask, const uint64_t* addresses, RequestCost cost) {
  const AccessSite& instruction = kernel_.sites.accesses[site];
  Warp& warp = warps_[index];
  double units = instruction.type.memory == Memory::Global ? cost.units / 4.0 : cost.units;
  warp.requests += units;
  warp.conflicts += std::max(units - 1, 0.0) * kRequestCycles;
  for (; instruction.type.memory == Memory::Global && mask; mask &= mask - 1) {
    uint64_t address = addresses[std::countr_zero(mask)];
    auto misses = [&](Cache<uint8_t>& cache, uint8_t fetched) {
      uint8_t& sectors = cache.use(address / kLineBytes);
      return (~std::exchange(sectors, sectors | fetched) & fetched) != 0;
    };
    unsigned sector = address % kLineBytes / kSectorBytes;
    if (!misses(*l1_, 1 << sector) && !instruction.skips_l1 && !instruction.type.is_atomic()) continue;
    double latency = misses(l2_, 3 << (sector & 2)) ? kDramLatency : kL2Latency;
    if (instruction.type.operation != Operation::Store)
      warp.miss_latency = std::max(warp.miss_latency, latency - kL1Latency);
  }
}

void WarpClocks::advance(Warp& warp, uint32_t site, BlockPath::Cycles reached) {
  double chain = std::max(reached.chain - warp.counted.chain, 0.F);
  double waits = std::max(reached.waiting - warp.counted.waiting, 0.F) / kL2Latency;
  double path = chain + std::exchange(warp.conflicts, 0);
  if (waits > 0) path += waits * (kL1Latency + std::exchange(warp.miss_latency, 0));
  double pressure =
      std::max(pressures_[site] * chain / std::max(paths_[site].total.chain, 1.F), std::exchange(warp.requests, 0));
  warp.cycles += std::max(path, pressure * plan_->warps * plan_->resident);
  warp.counted = reached;
}

// The event comes at the end of a basic block, so after any barrier in it. The first warp to get here finds the others
// waiting.
void WarpClocks::ran(uint32_t site, uint32_t index) {
  Warp& warp = warps_[index];
  if (has_barrier_[site]) {
    if (++warp.barriers > barriers_passed_)
      releases_[++barriers_passed_ % 2] = std::ranges::max(warps_, {}, &Warp::cycles).cycles;
    warp.cycles = std::max(warp.cycles, releases_[warp.barriers % 2]);
  }
  advance(warp, site, paths_[site].total);
  warp.counted = {};
}

void WarpClocks::reached(uint32_t clock_site, uint32_t index) {
  Warp& warp = warps_[index];
  const ClockSite& site = kernel_.sites.clocks[clock_site];
  advance(warp, site.block, paths_[site.block].clock_reads[site.instruction]);
  warp.reading = warp.cycles = std::max(warp.cycles, warp.reading + 1);
}

}  // namespace heddle::profile
