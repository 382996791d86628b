#include "profile/report/comparison.h"

#include <algorithm>
#include <cmath>

#include "profile/estimate/gpu.h"
#include "profile/report/text.h"

namespace heddle::profile {
namespace {

constexpr size_t kLongestName = 100;

std::vector<std::pair<std::string, std::string>> figures_of(const SavedKernel& kernel, bool has_estimates) {
  const Counters& c = kernel.counters;
  return {{"bound", has_estimates ? printable(kernel.bound, kLongestName) : ""},
          {"launches", grouped(kernel.launches)},
          {"sectors per load", decimal(ratio(c.global_load_sectors, c.global_load_requests))},
          {"sectors per store", decimal(ratio(c.global_store_sectors, c.global_store_requests))},
          {"global sectors", grouped(c.global_sectors())},
          {"shared wavefronts", grouped(c.shared_wavefronts)},
          {"atomics", grouped(c.atomics)},
          {"instructions", grouped(c.warp_instructions)},
          {"FLOPs", grouped(c.flops())},
          {"active lanes", decimal(ratio(c.thread_instructions, c.warp_instructions))},
          {"occupancy", percent(std::clamp(kernel.occupancy, 0.0, 1.0))}};
}

void add_differences(KernelChange& change, const SavedKernel& before, const SavedKernel& after, bool has_estimates) {
  auto old_figures = figures_of(before, has_estimates), new_figures = figures_of(after, has_estimates);
  for (size_t i = 0; i < old_figures.size(); ++i)
    if (old_figures[i] != new_figures[i])
      change.changes.push_back({old_figures[i].first, old_figures[i].second, new_figures[i].second});
  std::ranges::set_difference(before.findings, after.findings, std::back_inserter(change.fixed));
  // Without estimates, a report lacks the kinds that come from them.
  if (has_estimates) std::ranges::set_difference(after.findings, before.findings, std::back_inserter(change.added));
}

/// For each of `after`, its partner in `before`, which is taken out of `unpaired`.
std::vector<const SavedKernel*> pair_up(const std::vector<SavedKernel>& after,
                                        std::vector<const SavedKernel*>& unpaired) {
  std::vector<const SavedKernel*> partners(after.size());
  for (auto key : {&SavedKernel::symbol, &SavedKernel::name}) {
    for (size_t i = 0; i < after.size(); ++i) {
      auto found = std::ranges::find(unpaired, after[i].*key, key);
      if (partners[i] || found == unpaired.end()) continue;
      partners[i] = *found;
      unpaired.erase(found);
    }
  }
  if (unpaired.size() == 1 && std::ranges::count(partners, nullptr) == 1)
    *std::ranges::find(partners, nullptr) = std::exchange(unpaired, {})[0];
  return partners;
}

}  // namespace

std::string KernelChange::verdict() const {
  if (!is_on_both_sides()) return name_after.empty() ? "gone" : "new";
  if (std::abs(cost_after - cost_before) <= 0.005 * cost_before) return "no change";
  if (cost_before <= 0 || cost_after <= 0) return cost_after > 0 ? "slower" : "faster";
  bool is_slower = cost_after > cost_before;
  double factor = is_slower ? cost_after / cost_before : cost_before / cost_after;
  if (factor >= 2) return decimal(factor) + " times as " + (is_slower ? "slow" : "fast");
  return percent(factor - 1) + (is_slower ? " slower" : " faster");
}

std::string KernelChange::title() const {
  auto quoted = [](const std::string& name) { return "`" + printable(name, kLongestName) + "`"; };
  if (name_before.empty() && name_after.empty()) return "all kernels";
  if (name_before.empty() || name_after.empty()) return quoted(name_before + name_after);
  return quoted(name_after) + (name_before == name_after ? "" : " (was " + quoted(name_before) + ")");
}

Comparison compare(const SavedReport& before, const std::string& json_after) {
  SavedReport after = *parse_saved_report("", json_after);
  auto has_estimates = [](const SavedReport& report) {
    return std::ranges::all_of(report.kernels,
                               [](const SavedKernel& kernel) { return kernel.microseconds.has_value(); });
  };
  Comparison comparison{before.path, before.gpu, has_estimates(before) && has_estimates(after)};
  Gpu gpu = *find_gpu(after.gpu);
  auto cost = [&](const SavedKernel& kernel) {
    return comparison.is_by_estimate ? *kernel.microseconds : Demand(gpu, kernel.counters).sum() * 1e6;
  };

  std::vector<const SavedKernel*> unpaired;
  unpaired.reserve(before.kernels.size());
  for (const SavedKernel& kernel : before.kernels) unpaired.push_back(&kernel);
  std::vector<const SavedKernel*> partners = pair_up(after.kernels, unpaired);
  for (size_t i = 0; i < partners.size(); ++i) {
    const SavedKernel *old = partners[i], &own = after.kernels[i];
    comparison.kernels.push_back({old ? old->name : "", own.name, old ? cost(*old) : 0, cost(own)});
    if (old) add_differences(comparison.kernels.back(), *old, own, comparison.is_by_estimate);
  }
  for (const SavedKernel* gone : unpaired) comparison.kernels.push_back({gone->name, "", cost(*gone), 0});
  for (const KernelChange& kernel : comparison.kernels) {
    comparison.program.cost_before += kernel.cost_before;
    comparison.program.cost_after += kernel.cost_after;
  }
  std::ranges::sort(comparison.kernels, {}, [](const KernelChange& kernel) {
    return std::tuple(-std::abs(kernel.cost_after - kernel.cost_before), kernel.name_after, kernel.name_before);
  });
  return comparison;
}

std::vector<std::string> regressions(const Comparison& comparison, double fraction) {
  std::vector<std::string> lines;
  auto judge = [&](const KernelChange& change, const std::string& subject) {
    if (change.cost_after <= change.cost_before * (1 + fraction + 1e-9)) return;
    lines.push_back(subject + " from " + duration(change.cost_before) + " to " + duration(change.cost_after) +
                    (comparison.is_by_estimate ? " by the estimate" : " at peak rates") + ", which is more than " +
                    decimal(100 * fraction) + "% slower");
  };
  for (const KernelChange& kernel : comparison.kernels)
    if (!kernel.name_before.empty()) judge(kernel, "kernel " + kernel.title() + " has gone");
  if (lines.empty()) judge(comparison.program, "the kernels together have gone");
  return lines;
}

}  // namespace heddle::profile
