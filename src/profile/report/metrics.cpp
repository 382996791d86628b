// The metrics of Nsight Compute and nvprof that the profile can answer.
#include <algorithm>
#include <cmath>

#include "profile/estimate/rates.h"
#include "profile/report/estimates.h"
#include "profile/report/tables.h"
#include "profile/report/text.h"

namespace heddle::profile {

/// Of one launch. For a summed entry, of their mean.
struct Measured {
  const Profile& profile;
  const Launch& launch;
  Usage usage;

  double each(uint64_t count) const { return ratio(count, launch.runs); }
  double seconds() const { return launch.estimate->microseconds / 1e6; }
  double busy(Bound bound) const { return 100 * launch.estimate->alone[size_t(bound)] / launch.estimate->microseconds; }
  double instructions() const { return usage[Part::Issue] * models::kSchedulersPerSm; }
  double achieved_occupancy() const {
    Occupancy occupancy = profile.occupancy(launch);
    double given = std::ceil(double(launch.shape.blocks()) / profile.gpu.sms);
    return occupancy.fraction * std::min(1.0, given / std::max(occupancy.blocks_per_sm, 1U));
  }
};

struct Metric {
  std::string_view names[2];  ///< By `Dialect`. Empty if it has none.
  std::string_view unit;
  bool is_estimated;
  double (*value)(const Measured&, const Counters&);
};

namespace {

#define COUNTED(ncu, nvprof, unit, ...)                                                                               \
  {{ncu, nvprof}, unit, false, []([[maybe_unused]] const Measured& m, [[maybe_unused]] const Counters& c) -> double { \
     return __VA_ARGS__;                                                                                              \
   }},
#define ESTIMATED(ncu, nvprof, unit, ...)                                                           \
  {{ncu, nvprof}, unit, true, [](const Measured& m, [[maybe_unused]] const Counters& c) -> double { \
     return __VA_ARGS__;                                                                            \
   }},
constexpr Metric kMetrics[] = {
#include "profile/report/metrics.def"
};
#undef COUNTED
#undef ESTIMATED

}  // namespace

Result<std::vector<const Metric*>> find_metrics(const std::vector<std::string>& names, Dialect dialect) {
  std::vector<const Metric*> metrics;
  for (const std::string& name : names) {
    size_t before = metrics.size();
    for (const Metric& metric : kMetrics)
      if (std::string_view own = metric.names[size_t(dialect)];
          !own.empty() && (name == "all" || own == name || own.substr(0, own.find('.')) == name))
        metrics.push_back(&metric);
    if (metrics.size() == before)
      return Status::error("Heddle cannot give the metric `" + name + "`; `--query-metrics` lists those that it can");
  }
  return metrics;
}

Table known_metrics(Dialect dialect) {
  Table table{{{"Metric Name", "Metric Unit", "Source"}},
              "These are the metrics that Heddle's profiler has, not all of NVIDIA's."};
  for (const Metric& metric : kMetrics)
    if (std::string name(metric.names[size_t(dialect)]); !name.empty())
      table.rows.push_back({name, std::string(metric.unit), metric.is_estimated ? "estimated" : "counted"});
  return table;
}

Table metric_table(const Profile& profile, const std::vector<const Metric*>& metrics, Dialect dialect) {
  Table table{
      {{"ID", "Kernel Name", "Grid Size", "Block Size", "Metric Name", "Metric Unit", "Metric Value", "Source"}},
      accuracy_note(profile.gpu)};
  uint64_t number = 0;
  for (const Launch& launch : profile.launches) {
    if (!launch.is_reported()) continue;
    Measured measured{profile, launch, launch.estimate ? workload_of(profile, launch).usage : Usage()};
    for (const Metric* metric : metrics)
      table.rows.push_back(
          {std::to_string(number), profile.kernels[launch.kernel].name, shape_text(launch.shape.grid),
           shape_text(launch.shape.block), std::string(metric->names[size_t(dialect)]), std::string(metric->unit),
           metric->is_estimated && !launch.estimate ? "n/a" : plain_number(metric->value(measured, launch.total)),
           metric->is_estimated ? "estimated" : "counted"});
    number += launch.runs;
  }
  return table;
}

}  // namespace heddle::profile
