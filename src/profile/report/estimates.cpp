#include "profile/report/estimates.h"

#include <algorithm>
#include <cmath>

#include "profile/report/text.h"

namespace heddle::profile {
namespace {

/// By part, up to those that are bytes.
constexpr Bound kBoundOfPart[] = {Bound::Issue,   Bound::Fp32,    Bound::Integer,  Bound::Fp64,
                                  Bound::Special, Bound::Tensor,  Bound::Barriers, Bound::Shared,
                                  Bound::Atomics, Bound::L1,      Bound::L2,       Bound::L2,
                                  Bound::Dram,    Bound::Atomics, Bound::Latency,  Bound::Latency};
static_assert(std::size(kBoundOfPart) == size_t(Part::L2Reads));

/// A bound counts by the square of its time, so that one with room to spare adds little.
double weight_of(const Usage& line, const Usage& all, const Estimate& estimate) {
  std::array<double, size_t(Bound::Count)> own{}, total{};
  for (size_t part = 0; part < std::size(kBoundOfPart); ++part) {
    own[size_t(kBoundOfPart[part])] += line[Part(part)];
    total[size_t(kBoundOfPart[part])] += all[Part(part)];
  }
  double weight = 0;
  for (size_t bound = 0; bound < own.size(); ++bound)
    if (total[bound] > 0) weight += own[bound] / total[bound] * std::pow(estimate.alone[bound], 2);
  return weight;
}

}  // namespace

Workload workload_of(const Profile& profile, const Launch& launch) {
  auto runs = double(launch.modelled.runs);
  Occupancy occupancy = profile.occupancy(launch);
  Workload work{.blocks = double(launch.modelled.blocks) / runs,
                .blocks_per_sm = occupancy.blocks_per_sm,
                .warps_per_block = occupancy.warps_per_block,
                .has_barriers = launch.total.barriers > 0,
                .imbalance = {0, 0}};
  work.imbalance.add(launch.modelled.imbalance, 1 / runs);
  for (const auto& [line, usage] : launch.usage) work.usage.add(usage, 1 / runs);
  return work;
}

void estimate_launch(const Profile& profile, Launch& launch) {
  if (launch.modelled.runs == 0) return;
  Workload work = workload_of(profile, launch);
  launch.estimate = estimate_time(profile.gpu, work);
  launch.microseconds = launch.estimate->microseconds * double(launch.runs);
  double all = 0;
  for (const auto& [line, usage] : launch.usage)
    all += launch.line_microseconds[line] = weight_of(usage, work.usage, *launch.estimate);
  for (auto& [line, time] : launch.line_microseconds) time *= all > 0 ? launch.microseconds / all : 0;
}

Remedy reduce(SourceLine line, std::vector<Part> parts, double kept) {
  return [line, parts = std::move(parts), kept](const Launch& launch, Workload& work) {
    auto own = launch.usage.find(line);
    for (Part part : parts) {
      double amount = line.line == 0              ? work.usage[part]
                      : own != launch.usage.end() ? own->second[part] / double(launch.modelled.runs)
                                                  : 0;
      work.usage[part] = std::max(work.usage[part] - amount * (1 - kept), 0.0);
    }
  };
}

double microseconds_saved(const Profile& profile, const Kernel& kernel, const Remedy& remedy) {
  double saved = 0;
  for (uint32_t index : kernel.launches) {
    const Launch& launch = profile.launches[index];
    if (!launch.estimate) continue;
    Workload work = workload_of(profile, launch);
    remedy(launch, work);
    saved += double(launch.runs) * (launch.estimate->microseconds - estimate_time(profile.gpu, work).microseconds);
  }
  return std::max(saved, 0.0);
}

std::string accuracy_note(const Gpu& gpu) {
  return "Times are estimates, for cold caches: on an " + std::string(kCheckedGpus[0]) + " and an " +
         std::string(kCheckedGpus[1]) + " they were off by a factor of " + plain_number(kMeanError) + " on average" +
         (std::ranges::count(kCheckedGpus, gpu.name)
              ? "."
              : ", and they have not been checked on the " + std::string(gpu.name) + ".");
}

}  // namespace heddle::profile
