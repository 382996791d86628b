#include "profile/report/saved_report.h"

#include <map>
#include <nlohmann/json.hpp>

#include "profile/report/reports.h"
#include "support/files.h"

namespace heddle::profile {
namespace {

using nlohmann::json;

SavedReport saved_report(const std::string& path, const json& report) {
  SavedReport saved{path, report.at("gpu")};
  std::map<std::string, std::pair<size_t, double>> known;  // By symbol: its place, and its longest launch.
  for (const json& launch : report.at("launches").get_ref<const json::array_t&>()) {
    auto [entry, is_new] = known.try_emplace(launch.at("symbol"), saved.kernels.size(), -1);
    auto& [place, longest] = entry->second;
    SavedKernel& kernel =
        is_new ? saved.kernels.emplace_back(SavedKernel{launch.at("kernel"), entry->first}) : saved.kernels[place];
    auto count = launch.at("count").get<uint64_t>();
    kernel.launches += count;
    for (const CounterField& field : kCounterFields)
      kernel.counters.*field.member += launch.at("counters").value(std::string(field.name), uint64_t{0});
    json estimate = launch.value("estimated_microseconds", json());
    if (estimate.is_null()) kernel.microseconds.reset();
    if (kernel.microseconds) *kernel.microseconds += estimate.get<double>() * double(count);
    double length = estimate.is_null() ? launch.at("counters").value("warp_instructions", 0.0) : estimate.get<double>();
    if (length <= longest) continue;
    longest = length;
    kernel.bound = estimate.is_null() ? "" : launch.at("estimate").at("bound");
    kernel.occupancy = launch.at("occupancy").at("fraction");
  }
  for (const json& finding : report.at("findings"))
    if (auto entry = known.find(finding.at("symbol")); entry != known.end())
      saved.kernels[entry->second.first].findings.insert(finding.at("kind").get<std::string>());
  return saved;
}

}  // namespace

Result<SavedReport> parse_saved_report(const std::string& path, std::string_view text) {
  try {
    json report = json::parse(text);
    if (report.at("version").get<int>() > kReportVersion)
      return Status::error("`" + path + "` is from a later release of Heddle; write it again with this one");
    return saved_report(path, report);
  } catch (const json::exception& error) {
    std::string_view reason = error.what();  // "[json.exception.kind.number] reason"
    return Status::error("`" + path + "` is not a report that `heddle profile --json` wrote:" +
                         valid_utf8(reason.substr(reason.find(']') + 1, 200)));
  }
}

Result<SavedReport> read_saved_report(const std::string& path) {
  HEDDLE_ASSIGN(std::string text, read_file(path));
  return parse_saved_report(path, text);
}

}  // namespace heddle::profile
