// What a comparison needs of a JSON report, of this release or an earlier one.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/model/counters.h"
#include "support/status.h"

namespace heddle::profile {

/// Summed over its launches.
struct SavedKernel {
  std::string name, symbol;
  uint64_t launches = 0;
  Counters counters;
  std::optional<double> microseconds = 0;  ///< Release 0.1.0 has none.
  // Of the longest launch.
  std::string bound;
  double occupancy = 0;
  std::set<std::string> findings;  ///< Their kinds.
};

struct SavedReport {
  std::string path, gpu;
  std::vector<SavedKernel> kernels;
};

Result<SavedReport> parse_saved_report(const std::string& path, std::string_view json);
Result<SavedReport> read_saved_report(const std::string& path);

}  // namespace heddle::profile
