// What has changed between two profiles.
#pragma once

#include "profile/report/saved_report.h"

namespace heddle::profile {

struct Change {
  std::string label, before, after;
};

/// A kernel of either profile, or of both. One of them, with no name, is the whole program.
struct KernelChange {
  std::string name_before, name_after;  ///< Empty where it is missing.
  double cost_before = 0, cost_after = 0;
  std::vector<Change> changes;            ///< Only what differs.
  std::vector<std::string> fixed, added;  ///< Kinds of finding.

  bool is_on_both_sides() const { return name_before.empty() == name_after.empty(); }
  /// "1.5 times as fast", "20% slower", "new" and so on.
  std::string verdict() const;
  /// "`a`", or "`b` (was `a`)".
  std::string title() const;
};

struct Comparison {
  std::string path, gpu_before;
  /// Whether the costs are estimated microseconds. If a report has none, both sides' are the microseconds that their
  /// counters would take at peak rates.
  bool is_by_estimate;
  KernelChange program;
  std::vector<KernelChange> kernels;
};

/// Kernels are paired by symbol, then by name. If one is then left on each side, it was renamed.
Comparison compare(const SavedReport& before, const std::string& json_after);

/// A line for the program and for each kernel whose cost has grown by more than `fraction`.
std::vector<std::string> regressions(const Comparison& comparison, double fraction);

}  // namespace heddle::profile
