// heddle profile: runs a program that records its kernels, and turns the recording into reports.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "cli/commands.h"
#include "cli/profiled_run.h"
#include "cli/program.h"
#include "profile/report/limits.h"
#include "profile/report/reports.h"

namespace heddle::cli {

const char kProfileOptions[] = R"(
options:
  --html FILE                      write a page that pictures the profile
  --json FILE                      write the estimate and every counter, for each launch and line
  --trace FILE                     write the timeline of streams as a Chrome trace, for Perfetto
  --summary FILE                   write the summary there, and not to standard error
  --gpu NAME                       T4, RTX3060, RTX4090, A100 or H100 (the default)
  --gpu-time                       make the program's events and clock64 follow the estimated time
  --sample BLOCKS                  count only about so many blocks of each launch, and scale up
  --registers [KERNEL:]N           a thread's registers, as `nvcc -Xptxas -v` gives them; otherwise they are estimated
  --compare FILE                   show what has changed since a report that --json wrote
  --max-slowdown PERCENT           exit with status 3 if a kernel or the program has become that much slower
  --max [KERNEL:]METRIC=NUMBER     exit with status 3 if a launch is above this, as in --max sectors_per_request=8
  --min [KERNEL:]METRIC=NUMBER     the same for below, as in --min occupancy=0.5
  --require [KERNEL:]COUNT=NUMBER  the same unless the launches add up to this much work, as in --require flops=2e9

FILE... may instead be a program, a Python script, or a command that runs them.
)";

namespace {

using namespace heddle::profile;

constexpr int kLimitStatus = 3;
constexpr uint32_t kMostRegisters = 255;

struct Output {
  std::string path;
  std::string (*render)(const Profile&);
};

struct Request {
  ProfileSettings settings;
  std::vector<Output> outputs;
  std::multimap<std::string, uint32_t> registers;  ///< By kernel, so that the empty name, for all, comes first.
  std::vector<Limit> limits;
  std::optional<SavedReport> baseline;
  std::optional<double> most_slowdown;
};

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Status take_outputs(Arguments& arguments, Request& request) {
  for (auto [option, render] : {std::pair("--json", &json_report),
                                {"--html", &html_page},
                                {"--trace", &chrome_trace},
                                {"--summary", &terminal_summary}}) {
    HEDDLE_ASSIGN(Arguments paths, take_option(arguments, option));
    for (const std::string& path : paths) {
      if (std::ranges::count(request.outputs, path, &Output::path))
        return Status::error("two reports cannot both go to `" + path + "`");
      HEDDLE_TRY(check_report_file(path));
      request.outputs.push_back({path, render});
    }
  }
  return {};
}

Status take_comparison(Arguments& arguments, Request& request) {
  HEDDLE_ASSIGN(Arguments baselines, take_option(arguments, "--compare"));
  if (baselines.size() > 1) return Status::error("`--compare` takes one report");
  if (!baselines.empty()) {
    HEDDLE_ASSIGN(request.baseline, read_saved_report(baselines[0]));
  }
  HEDDLE_ASSIGN(Arguments slowdowns, take_option(arguments, "--max-slowdown"));
  for (std::string_view text : slowdowns) {
    std::optional<double> percent = number_in<double>(text.substr(0, text.size() - text.ends_with('%')));
    if (!percent || !std::isfinite(*percent) || *percent < 0)
      return Status::error("`--max-slowdown` takes a percentage, such as 5, not `" + std::string(text) + "`");
    if (!request.baseline) return Status::error("`--max-slowdown` needs `--compare FILE`, to say than what");
    request.most_slowdown = *percent / 100;
  }
  return {};
}

Status take_settings(Arguments& arguments, Request& request) {
  ProfileSettings& settings = request.settings;
  HEDDLE_ASSIGN(Arguments gpus, take_option(arguments, "--gpu"));
  if (gpus.empty() && request.baseline) gpus.push_back(request.baseline->gpu);
  HEDDLE_ASSIGN(settings.gpu, gpus.empty() ? default_gpu() : find_gpu(gpus.back()));
  HEDDLE_ASSIGN(Arguments samples, take_option(arguments, "--sample"));
  for (const std::string& text : samples) {
    settings.sampled_blocks = number_in<uint64_t>(text).value_or(0);
    if (settings.sampled_blocks == 0)
      return Status::error("`--sample` takes a number of blocks, such as 256, not `" + text + "`");
  }
  auto own_end = std::ranges::find(arguments, "--"), kept_end = std::remove(arguments.begin(), own_end, "--gpu-time");
  settings.follows_gpu_time = kept_end != own_end;
  arguments.erase(kept_end, own_end);
  return {};
}

Result<Request> take_request(Arguments& arguments) {
  Request request;
  HEDDLE_TRY(take_outputs(arguments, request));
  HEDDLE_TRY(take_comparison(arguments, request));
  HEDDLE_TRY(take_settings(arguments, request));
  HEDDLE_ASSIGN(Arguments counts, take_option(arguments, "--registers"));
  for (const std::string& text : counts) {
    auto [kernel, digits] = split_kernel_prefix(text);
    uint32_t count = number_in<uint32_t>(digits).value_or(0);
    if (count < 1 || count > kMostRegisters)
      return Status::error("`--registers` takes [KERNEL:]N, with N from 1 to 255, not `" + text + "`");
    request.registers.emplace(kernel, count);
  }
  for (auto [option, kind] :
       {std::pair("--max", Limit::Kind::Most), {"--min", Limit::Kind::Least}, {"--require", Limit::Kind::Total}}) {
    HEDDLE_ASSIGN(Arguments texts, take_option(arguments, option));
    for (const std::string& text : texts) {
      HEDDLE_ASSIGN(request.limits.emplace_back(), Limit::parse(text, kind));
    }
  }
  return request;
}

void give_registers(const Request& request, Profile& profile) {
  for (const auto& [name, count] : request.registers) {
    if (Status known = require_kernel(profile, name); !known.ok())
      std::fprintf(stderr, "heddle: warning: `--registers` has no effect: %s\n", known.message().c_str());
    for (Kernel& kernel : profile.kernels) {
      if (!name.empty() && !kernel.is_called(name)) continue;
      kernel.registers = count;
      kernel.registers_are_given = true;
    }
  }
}

Status check_limits(const Request& request, const Profile& profile) {
  Arguments breaches = request.most_slowdown ? regressions(*profile.comparison, *request.most_slowdown) : Arguments();
  if (Status launched = require_kernel(profile, ""); request.most_slowdown && !launched.ok())
    breaches.push_back("a slowdown cannot be judged: " + launched.message());
  for (const Limit& limit : request.limits) {
    Result<Arguments> found = limit.check(profile);
    nvcc::append(breaches, found.ok() ? *found : Arguments{"a limit cannot be judged: " + found.status().message()});
  }
  for (const std::string& breach : breaches)
    std::fprintf(stderr, "%sheddle: error: %s\n", &breach == breaches.data() ? "\n" : "", breach.c_str());
  if (!breaches.empty()) return Status::error("", kLimitStatus);
  if (!request.limits.empty() || request.most_slowdown)
    for (const std::string& name : idle_kernels(profile))
      std::fprintf(stderr,
                   "heddle: warning: kernel `%s` keeps its limits, but writes nothing to global memory; `--require` "
                   "asks for work\n",
                   name.c_str());
  return {};
}

}  // namespace

Status profile_program(const Arguments& given) {
  Arguments arguments = given;
  HEDDLE_ASSIGN(Request request, take_request(arguments));
  HEDDLE_ASSIGN(ProfiledRun run, run_profiled(arguments, request.settings));
  Profile& profile = run.profile;
  give_registers(request, profile);
  sum_up(profile);
  if (request.baseline) profile.comparison = compare(*request.baseline, json_report(profile));
  if (!std::ranges::count(request.outputs, &terminal_summary, &Output::render))
    std::fputs(terminal_summary(profile).c_str(), stderr);
  for (const Output& output : request.outputs) HEDDLE_TRY(write_report(output.path, output.render(profile)));
  Status limits = check_limits(request, profile);
  return run.ending.ok() ? limits : run.ending;
}

}  // namespace heddle::cli
