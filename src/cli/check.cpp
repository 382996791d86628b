// Each checked process leaves its findings in a folder, so one report can cover a whole test suite, and a crash.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <set>

#include "check/sarif.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

/// A program that is built already, or a command such as `ctest` that runs some.
bool is_command(const std::string& word) {
  constexpr std::string_view kInputs[] = {".cu", ".cpp", ".cc", ".cxx", ".c", ".ptx", ".o", ".a", ".so"};
  if (word.starts_with('-') || std::ranges::count(kInputs, fs::path(word).extension().string())) return false;
  std::error_code error;
  if (word.find('/') == std::string::npos && !fs::exists(word, error)) return nvcc::find_on_path(word).has_value();
  return fs::is_regular_file(word, error) && access(word.c_str(), X_OK) == 0;
}

Status run_command(Arguments command) {
  if (command.size() > 1 && command[1] == "--") command.erase(command.begin() + 1);
  std::error_code error;
  if (command[0].find('/') == std::string::npos && fs::exists(command[0], error)) command[0].insert(0, "./");
  std::signal(SIGINT, [](int) {});  // Ctrl-C ends the command, and the report is still written.
  HEDDLE_TRY(take_place_of_driver());
  return nvcc::run_process(command);
}

struct Results {
  size_t processes = 0;
  std::vector<std::string> findings;
  bool is_incomplete = false;

  bool has(check::Level level) const { return std::ranges::count(findings, level, check::level_of_result) > 0; }
};

Results read_results(const fs::path& folder) {
  std::multiset<std::string> files;  // By content, so that the order is the same in every run.
  std::error_code error;
  Results results;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (Result<std::string> text = read_file(entry.path()); text.ok()) files.insert(*text);
    results.is_incomplete |= entry.path().extension() == check::kIncompleteSuffix;
  }
  results.processes = files.size();
  std::set<std::string> seen;
  for (const std::string& text : files) {
    for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1)
      if (std::string line = text.substr(start, end - start); seen.insert(line).second)
        results.findings.push_back(line);
  }
  return results;
}

Status disable_kinds(const Arguments& lists) {
  const char* inherited = std::getenv(check::kDisableVariable);
  std::string all = inherited ? inherited : "";
  for (const std::string& list : lists) all += "," + list;
  HEDDLE_TRY(check::parse_kinds(all).status());
  setenv(check::kDisableVariable, all.c_str(), 1);
  return {};
}

/// A command may have a flag of this name itself, as pytest and mypy do.
bool take_strict(Arguments& arguments) {
  auto first_word = std::ranges::find_if(arguments, [](const std::string& word) { return !word.starts_with('-'); });
  auto end = first_word != arguments.end() && is_command(*first_word) ? first_word : std::ranges::find(arguments, "--");
  auto kept = std::remove(arguments.begin(), end, "--strict");
  bool is_strict = kept != end;
  arguments.erase(kept, end);
  return is_strict;
}

Status write_sarif(const std::string& path, const Results& results, bool ran_to_end) {
  std::string log = check::sarif_log(results.findings, nvcc::heddle_version(), ran_to_end);
  std::error_code error;
  if (!path.starts_with("/dev/") && !fs::is_other(path, error)) return write_file_atomically(path, log);
  FILE* stream = std::fopen(path.c_str(), "a");
  bool is_written = stream && std::fputs(log.c_str(), stream) >= 0;
  if (stream) is_written &= std::fclose(stream) == 0;
  return is_written ? Status() : Status::error("cannot write `" + path + "`");
}

/// Fails before a long run rather than after it, and keeps a slip such as `--sarif prog.cu` from costing the source.
Status check_report_path(const fs::path& path) {
  if (path.extension() == ".cu")
    return Status::error("`--sarif` needs the name of the report before `" + path.string() + "`");
  fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code error;
  if (!fs::is_directory(path, error) && (folder == "/dev" || access(folder.c_str(), W_OK) == 0)) return {};
  return Status::error("cannot write `" + path.string() + "`; name a file in a folder that exists and can be written");
}

}  // namespace

Status check_program(const Arguments& given) {
  Arguments arguments = given;
  HEDDLE_ASSIGN(Arguments reports, take_option(arguments, "--sarif"));
  HEDDLE_ASSIGN(Arguments disabled, take_option(arguments, "--disable"));
  HEDDLE_TRY(disable_kinds(disabled));
  if (take_strict(arguments)) setenv(check::kStrictVariable, "1", 1);
  nvcc::pass_on_signals();
  for (const std::string& path : reports) HEDDLE_TRY(check_report_path(path));
  HEDDLE_ASSIGN(TemporaryDirectory folder, TemporaryDirectory::create());
  setenv(check::kResultsVariable, folder.path().c_str(), 1);

  Status ending;
  if (!arguments.empty() && is_command(arguments[0])) {
    ending = run_command(arguments);
  } else {
    HEDDLE_ASSIGN(Program program, Program::build("check", arguments, {"--check"}));
    ending = program.run();
  }

  Results results = read_results(folder.path());
  if (results.processes == 0) {
    HEDDLE_TRY(ending.message().empty() ? Status() : ending);
    return Status::error("nothing was checked: `" + arguments[0] + "` ran no CUDA code on this installation of Heddle",
                         2);
  }
  bool ran_to_end = ending.message().empty();
  for (const std::string& path : reports) HEDDLE_TRY(write_sarif(path, results, ran_to_end && !results.is_incomplete));
  if (results.is_incomplete) {
    return Status::error("some findings could not be recorded in `" + folder.path().parent_path().string() +
                             "`, so they are only in the text above; make room there, or set TMPDIR to another folder",
                         2);
  }
  if (results.has(check::Level::Error)) return ending.ok() ? Status::error("", 1) : ending;
  if (!results.has(check::Level::Warning))
    std::fprintf(stderr, "heddle check: no findings%s\n", ran_to_end ? "" : " before the program was stopped");
  return ending;
}

}  // namespace heddle::cli
