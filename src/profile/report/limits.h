// Bounds that make `heddle profile` fail, for CI.
#pragma once

#include <functional>
#include <optional>

#include "profile/report/profile.h"

namespace heddle::profile {

/// `[KERNEL:]REST`. The kernel is empty if none is named.
std::pair<std::string, std::string> split_kernel_prefix(const std::string& text);
Status require_kernel(const Profile& profile, const std::string& name);

/// The names of those that ran, and wrote nothing that the host could see.
std::vector<std::string> idle_kernels(const Profile& profile);

class Limit {
 public:
  /// The most or the least for each launch, or the least that the launches add up to.
  enum class Kind : uint8_t { Most, Least, Total };

  /// `text` is `[KERNEL:]METRIC=NUMBER`.
  static Result<Limit> parse(const std::string& text, Kind kind);

  /// A line for each kernel with a launch past the bound. Fails if there was no launch to judge.
  Result<std::vector<std::string>> check(const Profile& profile) const;

 private:
  using Metric = std::function<std::optional<double>(const Counters&)>;

  std::optional<double> measure(const Profile& profile, const Launch& launch) const;
  std::vector<std::string> check_total(const Profile& profile) const;
  bool is_worse(double a, double b) const { return is_maximum_ ? a > b : a < b; }
  std::string worst_line(const Profile& profile, const Launch& launch) const;

  std::string kernel_, name_;
  Metric metric_;  ///< Empty for occupancy and the estimated time.
  bool is_count_ = false, is_maximum_ = true, is_total_ = false;
  double bound_ = 0;
};

}  // namespace heddle::profile
