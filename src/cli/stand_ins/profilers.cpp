// ncu, nvprof and nsys, over `heddle profile`.
#include <regex.h>

#include <cstdio>

#include "cli/stand_ins/exports.h"
#include "cli/stand_ins/stand_ins.h"
#include "cli/stand_ins/tool_flags.h"
#include "profile/report/reports.h"
#include "profile/report/tables.h"
#include "support/files.h"

namespace heddle::cli {
namespace {

using enum ToolFlag::Treatment;
using namespace heddle::profile;

constexpr std::string_view kNoRanges = "every launch is profiled, whatever NVTX or cudaProfilerStart say";
constexpr std::string_view kNoImport = "Heddle cannot read NVIDIA's reports; open its own NAME.html in a browser";
constexpr std::string_view kNoHost = "Heddle does not time the host's code or its calls; try `perf`";

// clang-format off
constexpr ToolFlag kNcuFlags[] = {
    {"--export", "-o", "NAME", kRead, "write NAME.html, NAME.json and NAME.trace.json"},
    {"--force-overwrite", "-f", "", kRead, "replace those files"},
    {"--kernel-name", "-k", "[regex:]NAME", kRead, "report only these kernels"},
    {"--launch-skip", "-s", "N", kRead, "leave out the first N of their launches"},
    {"--launch-count", "-c", "N", kRead, "report only N launches"},
    {"--metrics", "", "NAME,...", kRead, "print these for each launch"},
    {"--query-metrics", "", "", kRead, "list the metrics that Heddle has"},
    {"--csv", "", "", kRead, "print metrics as CSV"},
    {"--page", "", "details|raw", kRead, "`raw` prints every metric"},
    {"--log-file", "", "FILE", kRead, "print there"},
    {"--set", "", "NAME", kNoEffect}, {"--section", "", "NAME", kNoEffect}, {"--target-processes", "", "WHICH", kNoEffect},
    {"--replay-mode", "", "MODE", kNoEffect}, {"--clock-control", "", "MODE", kNoEffect},
    {"--cache-control", "", "MODE", kNoEffect}, {"--import-source", "", "YES", kNoEffect},
    {"--source-folders", "", "FOLDERS", kNoEffect}, {"--kernel-name-base", "", "BASE", kNoEffect},
    {"--print-summary", "", "MODE", kNoEffect}, {"--print-details", "", "WHICH", kNoEffect},
    {"--print-units", "", "UNITS", kNoEffect}, {"--apply-rules", "", "YES", kNoEffect}, {"--nvtx", "", "", kNoEffect},
    {"--import", "-i", "FILE", kRefused, kNoImport}, {"--open-in-ui", "", "", kRefused, kNoImport},
    {"--nvtx-include", "", "RANGE", kRefused, kNoRanges}, {"--nvtx-exclude", "", "RANGE", kRefused, kNoRanges},
    {"--profile-from-start", "", "OFF", kRefused, kNoRanges},
    {"--kernel-id", "", "ID", kRefused, "use --kernel-name, --launch-skip and --launch-count"},
    {"--print-source", "", "VIEW", kRefused, "there is no SASS on a CPU; `-o NAME` writes a page with the source"},
    {"--mode", "", "MODE", kRefused, "it cannot attach to a running program"}};

constexpr ToolFlag kNvprofFlags[] = {
    {"--print-gpu-trace", "", "", kRead, "print each kernel and copy, in order"},
    {"--metrics", "-m", "NAME,...", kRead, "print these, or `all`, for each launch"},
    {"--query-metrics", "", "", kRead, "list the metrics that Heddle has"},
    {"--kernels", "", "REGEX", kRead, "report only these kernels"},
    {"--csv", "", "", kRead, "print as CSV"},
    {"--log-file", "", "FILE", kRead, "print there"},
    {"--export-profile", "-o", "NAME", kRead, "write NAME.html, NAME.json and NAME.trace.json"},
    {"--force-overwrite", "-f", "", kRead, "replace those files"},
    {"--print-gpu-summary", "", "", kNoEffect}, {"--print-summary", "-s", "", kNoEffect},
    {"--analysis-metrics", "", "", kNoEffect}, {"--profile-child-processes", "", "", kNoEffect},
    {"--unified-memory-profiling", "", "MODE", kNoEffect}, {"--concurrent-kernels", "", "ON", kNoEffect},
    {"--events", "-e", "NAMES", kRefused, "a CPU has no such hardware events; see --query-metrics"},
    {"--print-api-trace", "", "", kRefused, kNoHost}, {"--print-api-summary", "", "", kRefused, kNoHost},
    {"--cpu-profiling", "", "ON", kRefused, kNoHost}, {"--import-profile", "-i", "FILE", kRefused, kNoImport},
    {"--profile-from-start", "", "OFF", kRefused, kNoRanges}};

constexpr ToolFlag kNsysFlags[] = {
    {"--output", "-o", "NAME", kRead, "write NAME.html, NAME.json and NAME.trace.json; by default report1 and so on"},
    {"--force-overwrite", "-f", "true|false", kRead, "replace those files"},
    {"--stats", "", "true|false", kRead, "print the times of kernels and copies"},
    {"--trace", "-t", "APIS", kRead, "only `cuda` is traced"},
    {"--sample", "-s", "MODE", kNoEffect}, {"--show-output", "-w", "TRUE", kNoEffect}, {"--cpuctxsw", "", "MODE", kNoEffect},
    {"--backtrace", "-b", "MODE", kNoEffect}, {"--cudabacktrace", "", "MODE", kNoEffect},
    {"--stop-on-exit", "-x", "TRUE", kNoEffect}, {"--cuda-graph-trace", "", "MODE", kNoEffect},
    {"--capture-range", "-c", "RANGE", kRefused, kNoRanges}, {"--nvtx-capture", "-p", "RANGE", kRefused, kNoRanges},
    {"--delay", "-y", "SECONDS", kRefused, "the whole run is profiled"},
    {"--duration", "-d", "SECONDS", kRefused, "the whole run is profiled; Ctrl-C ends it, with a report"},
    {"--gpu-metrics-devices", "", "WHICH", kRefused, "a CPU has no such sensors"},
    {"--cuda-memory-usage", "", "TRUE", kRefused, "allocations are not recorded"},
    {"--export", "", "FORMAT", kRefused, "NAME.json has every number"}};
// clang-format on

struct Job {
  std::string log, export_name;
  bool may_overwrite = false;
  std::string kernel, kernel_pattern;
  uint64_t skipped = 0, count = UINT64_MAX;
  std::function<std::string(const Profile&)> print;
};

/// Those that are left out get no runs. A summed entry is kept whole if any of its launches is wanted.
void keep_wanted(Profile& profile, const Job& job, const regex_t& pattern) {
  uint64_t seen = 0;
  for (Launch& launch : profile.launches) {
    const Kernel& kernel = profile.kernels[launch.kernel];
    bool is_named = (job.kernel.empty() || kernel.is_called(job.kernel)) &&
                    regexec(&pattern, kernel.name.c_str(), 0, nullptr, 0) == 0;
    uint64_t first = std::exchange(seen, seen + (is_named ? launch.runs : 0));
    launch.is_left_out = !is_named || seen <= job.skipped || first - std::min(first, job.skipped) >= job.count;
  }
}

Status perform(const Job& job, const Arguments& command, FILE* stream) {
  HEDDLE_ASSIGN(Gpu gpu, default_gpu());
  HEDDLE_ASSIGN(Exports exports, Exports::plan(job.export_name, job.may_overwrite));
  if (!job.log.empty()) HEDDLE_TRY(check_report_file(job.log));
  regex_t pattern;
  if (regcomp(&pattern, job.kernel_pattern.empty() ? "^" : job.kernel_pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    return Status::error("`" + job.kernel_pattern + "` is not a regular expression");
  std::unique_ptr<regex_t, decltype(&regfree)> owner(&pattern, regfree);

  HEDDLE_ASSIGN(ProfiledRun run, run_profiled(command, {gpu}));
  keep_wanted(run.profile, job, pattern);
  sum_up(run.profile);
  if (std::ranges::all_of(run.profile.launches, &Launch::is_left_out) && !run.profile.launches.empty())
    std::fputs("warning: no launch matches the name, the skip and the count that were given\n", stderr);
  if (job.log.empty())
    std::fputs(job.print(run.profile).c_str(), stream);
  else
    HEDDLE_TRY(write_report(job.log, job.print(run.profile)));
  std::fflush(stream);
  HEDDLE_TRY(exports.write(run.profile));
  return run.ending;
}

auto printer(const ToolFlags& flags, std::function<Table(const Profile&)> table) {
  return [table = std::move(table), is_csv = flags.has("--csv")](const Profile& profile) {
    return is_csv ? table(profile).csv() : table(profile).text();
  };
}

Result<ToolFlags> parse(const std::string& tool, std::span<const ToolFlag> known, const Arguments& arguments) {
  HEDDLE_ASSIGN(Gpu gpu, default_gpu());
  return ToolFlags::parse(
      tool, "kernels run on this CPU, and their times are estimates for the " + std::string(gpu.name) + ".", known,
      arguments);
}

Status print_metrics(const ToolFlags& flags, Dialect dialect, const Arguments& names, Job& job) {
  HEDDLE_ASSIGN(std::vector<const Metric*> metrics, find_metrics(names, dialect));
  job.print = printer(flags, [=](const Profile& profile) { return metric_table(profile, metrics, dialect); });
  return {};
}

Status nsys_profile(const Arguments& arguments) {
  HEDDLE_ASSIGN(ToolFlags flags, parse("nsys profile", kNsysFlags, arguments));
  if (flags.command.empty()) return {};
  HEDDLE_ASSIGN(std::string overwrites, flags.choice("--force-overwrite", {"false", "true"}));
  HEDDLE_ASSIGN(std::string has_stats, flags.choice("--stats", {"false", "true"}));
  for (const std::string& api : flags.list("--trace"))
    if (api != "cuda")
      std::fprintf(stderr, "warning: `%s` is not traced; only CUDA's kernels and copies are\n", api.c_str());
  Job job{.export_name = flags.value("--output"), .may_overwrite = overwrites == "true"};
  for (int number = 1; job.export_name.empty(); ++number) {
    std::string name = "report" + std::to_string(number);
    if (std::error_code error; !std::filesystem::exists(name + ".html", error)) job.export_name = name;
  }
  job.print = [&](const Profile& profile) { return has_stats == "true" ? activity_table(profile).text() : ""; };
  return perform(job, flags.command, stdout);
}

Status nsys_stats(const Arguments& arguments) {
  if (arguments.size() != 1 || arguments[0].starts_with('-'))
    return Status::error("Heddle's `nsys stats` takes only the name of a report, and has one table" +
                         (arguments.empty() ? "" : "; it does not support `" + arguments[0] + "`"));
  Result<std::string> tables = read_file(Exports::tables_of(arguments[0]));
  if (!tables.ok())
    return Status::error(tables.status().message() + "; Heddle's nsys reads only what its own `nsys profile` wrote");
  std::fputs("This is Heddle's nsys, not NVIDIA's.\n", stderr);
  return write_report("-", *tables);
}

}  // namespace

Status ncu(const Arguments& arguments) {
  HEDDLE_ASSIGN(ToolFlags flags, parse("ncu", kNcuFlags, arguments));
  if (flags.has("--query-metrics")) return write_report("-", known_metrics(Dialect::Ncu).text());
  if (flags.command.empty()) return {};
  Job job{flags.value("--log-file"), flags.value("--export"), flags.has("--force-overwrite"),
          flags.value("--kernel-name")};
  if (job.kernel.starts_with("regex:"))
    job.kernel_pattern = std::exchange(job.kernel, {}).substr(std::strlen("regex:"));
  HEDDLE_ASSIGN(job.skipped, flags.number("--launch-skip", 0));
  HEDDLE_ASSIGN(job.count, flags.number("--launch-count", UINT64_MAX));
  HEDDLE_ASSIGN(std::string page, flags.choice("--page", {"details", "raw"}));
  job.print = terminal_summary;
  if (flags.has("--metrics") || flags.has("--csv") || page == "raw")
    HEDDLE_TRY(
        print_metrics(flags, Dialect::Ncu, flags.has("--metrics") ? flags.list("--metrics") : Arguments{"all"}, job));
  return perform(job, flags.command, stdout);
}

Status nvprof(const Arguments& arguments) {
  HEDDLE_ASSIGN(ToolFlags flags, parse("nvprof", kNvprofFlags, arguments));
  if (flags.has("--query-metrics")) return write_report("-", known_metrics(Dialect::Nvprof).text());
  if (flags.command.empty()) return {};
  Job job{flags.value("--log-file"), flags.value("--export-profile"), flags.has("--force-overwrite")};
  job.kernel_pattern = flags.value("--kernels");
  job.print = printer(flags, flags.has("--print-gpu-trace") ? trace_table : activity_table);
  if (flags.has("--metrics")) HEDDLE_TRY(print_metrics(flags, Dialect::Nvprof, flags.list("--metrics"), job));
  return perform(job, flags.command, stderr);
}

Status nsys(const Arguments& arguments) {
  std::string command = arguments.empty() ? "--help" : arguments[0];
  Arguments rest(arguments.begin() + !arguments.empty(), arguments.end());
  if (command == "profile") return nsys_profile(rest);
  if (command == "stats") return nsys_stats(rest);
  if (command == "nvprof") return nvprof(rest);
  if (command.starts_with('-')) return nsys_profile({command});
  return Status::error("Heddle's nsys does not support `" + command + "`; it has `profile`, `stats` and `nvprof`");
}

}  // namespace heddle::cli
