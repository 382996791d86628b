// compute-sanitizer, over `heddle check`.
#include <algorithm>
#include <cstdio>

#include "cli/commands.h"
#include "cli/profiled_run.h"
#include "cli/stand_ins/stand_ins.h"
#include "cli/stand_ins/tool_flags.h"
#include "support/files.h"

#include <nlohmann/json.hpp>

namespace heddle::cli {
namespace {

using enum ToolFlag::Treatment;

constexpr std::string_view kAllKernels = "every launch is checked";

// clang-format off
constexpr ToolFlag kFlags[] = {
    {"--tool", "", "TOOL", kRead, "memcheck (the default), racecheck, initcheck or synccheck"},
    {"--leak-check", "", "full|no", kRead, "report leaks too"},
    {"--report-api-errors", "", "explicit|all|no", kRead, "whether memcheck reports calls that fail"},
    {"--error-exitcode", "", "N", kRead, "the exit status after a finding, in place of 1"},
    {"--log-file", "", "FILE", kRead, "list the findings there too"},
    {"--show-backtrace", "", "WHICH", kNoEffect}, {"--print-limit", "", "N", kNoEffect},
    {"--print-level", "", "LEVEL", kNoEffect}, {"--racecheck-report", "", "KIND", kNoEffect},
    {"--target-processes", "", "WHICH", kNoEffect}, {"--launch-timeout", "", "SECONDS", kNoEffect},
    {"--padding", "", "BYTES", kNoEffect}, {"--demangle", "", "HOW", kNoEffect},
    {"--check-device-heap", "", "YES", kNoEffect}, {"--destroy-on-device-error", "", "WHAT", kNoEffect},
    {"--force-blocking-launches", "", "", kNoEffect},
    {"--kernel-name", "", "FILTER", kRefused, kAllKernels}, {"--kernel-name-exclude", "", "FILTER", kRefused, kAllKernels},
    {"--launch-count", "-c", "N", kRefused, kAllKernels}, {"--launch-skip", "-s", "N", kRefused, kAllKernels},
    {"--suppressions", "", "FILE", kRefused, "write `// heddle-check: ignore KIND` on the line"},
    {"--save", "", "FILE", kRefused, "use `heddle check --sarif FILE`"},
    {"--xml", "", "", kRefused, "use `heddle check --sarif FILE`"},
    {"--track-unused-memory", "", "", kRefused, "Heddle does not look for memory that is never used"},
    {"--generate-coredump", "", "", kRefused, "run the program under cuda-gdb"}};
// clang-format on

/// Every tool reports bad accesses, since a GPU would fault on them.
Result<std::string> disabled_kinds(const ToolFlags& flags) {
  HEDDLE_ASSIGN(std::string tool, flags.choice("--tool", {"memcheck", "racecheck", "initcheck", "synccheck"}));
  HEDDLE_ASSIGN(std::string leaks, flags.choice("--leak-check", {"no", "full"}));
  HEDDLE_ASSIGN(std::string calls, flags.choice("--report-api-errors", {"explicit", "all", "no"}));
  std::string kinds;
  for (auto [names, is_wanted] : {std::pair("race,stream-race", tool == "racecheck"),
                                  {"uninitialized", tool == "initcheck"},
                                  {"barrier", tool == "synccheck"},
                                  {"api", tool == "memcheck" && calls != "no"},
                                  {"leak", leaks == "full"}})
    if (!is_wanted) kinds += (kinds.empty() ? "" : ",") + std::string(names);
  return kinds;
}

std::string list_findings(const nlohmann::json& results) {
  std::string text;
  for (const nlohmann::json& result : results) {
    nlohmann::json place = result.value("/locations/0/physicalLocation"_json_pointer, nlohmann::json::object());
    text += "========= " + result.value("/message/text"_json_pointer, "") + " [" + result.value("ruleId", "") + "]\n";
    if (place.contains("region"))
      text += "=========     at " + place.value("/artifactLocation/uri"_json_pointer, "") + ":" +
              std::to_string(place.value("/region/startLine"_json_pointer, 0)) + "\n";
  }
  return text;
}

}  // namespace

Status compute_sanitizer(const Arguments& arguments) {
  HEDDLE_ASSIGN(ToolFlags flags,
                ToolFlags::parse("compute-sanitizer", "it runs the program on this CPU, under `heddle check`.", kFlags,
                                 arguments));
  if (flags.command.empty()) return {};
  HEDDLE_ASSIGN(std::string disabled, disabled_kinds(flags));
  HEDDLE_ASSIGN(uint64_t failure, flags.number("--error-exitcode", 1));
  if (flags.has("--log-file")) HEDDLE_TRY(check_report_file(flags.value("--log-file")));
  HEDDLE_ASSIGN(TemporaryDirectory folder, TemporaryDirectory::create());
  std::string report = folder.path() / "findings.sarif";
  Arguments check = {"--disable", disabled, "--sarif", report};
  nvcc::append(check, flags.command);
  Status ending = check_program(check);

  Result<std::string> sarif = read_file(report);
  if (!sarif.ok()) return ending;
  nlohmann::json results = nlohmann::json::parse(*sarif).at("/runs/0/results"_json_pointer);
  results.erase(std::remove_if(results.begin(), results.end(),
                               [](const nlohmann::json& result) {
                                 return result.value("level", "") != "error" || result.contains("suppressions");
                               }),
                results.end());
  std::string total =
      "========= ERROR SUMMARY: " + std::to_string(results.size()) + (results.size() == 1 ? " error\n" : " errors\n");
  HEDDLE_TRY(
      write_report(flags.value("--log-file", "-"), (flags.has("--log-file") ? list_findings(results) : "") + total));
  if (results.empty() || !flags.has("--error-exitcode")) return ending;
  return failure ? Status::error(ending.message(), int(failure)) : Status();
}

}  // namespace heddle::cli
