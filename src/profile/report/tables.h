// The tables that the stand-ins for NVIDIA's profilers print.
#pragma once

#include "profile/report/profile.h"

namespace heddle::profile {

struct Table {
  std::vector<std::vector<std::string>> rows;  ///< The first has the headings.
  std::string note;                            ///< Below the text. CSV has none.

  std::string text() const;
  std::string csv() const;
};

/// A row for each kernel and each kind of copy.
Table activity_table(const Profile& profile);
/// A row for each launch and copy on the timeline.
Table trace_table(const Profile& profile);

/// Whose names the metrics go by.
enum class Dialect : uint8_t { Ncu, Nvprof };
struct Metric;

/// `all` stands for every one. Fails for a name that Heddle has no answer to.
Result<std::vector<const Metric*>> find_metrics(const std::vector<std::string>& names, Dialect dialect);
Table known_metrics(Dialect dialect);
/// A row for each launch and metric.
Table metric_table(const Profile& profile, const std::vector<const Metric*>& metrics, Dialect dialect);

}  // namespace heddle::profile
