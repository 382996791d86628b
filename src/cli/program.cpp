// A program is cached under a hash of its command line, beside records of every file that went into it.
#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/build_inputs.h"
#include "nvcc/build.h"
#include "nvcc/file_stamps.h"
#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "os/process.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using nvcc::append;
using nvcc::Options;

constexpr size_t kMaxCachedPrograms = 128;

Status build_into(const fs::path& program, Arguments flags, const Arguments& more_flags = {}) {
  append(flags, more_flags);
  append(flags, {"-o", program});
  HEDDLE_ASSIGN(Options options, nvcc::parse_options(flags));
  options.system_dependencies = true;
  return nvcc::build(options);
}

Status build_into_cache(const fs::path& program, const Options& options) {
  HEDDLE_ASSIGN(TemporaryDirectory dependencies, TemporaryDirectory::create());
  fs::file_time_type start = fs::file_time_type::clock::now();
  fs::path unfinished = program.string() + "-" + std::to_string(getpid());
  HEDDLE_TRY(build_into(unfinished, options.flags, flags_to_list_inputs(dependencies.path())));
  std::error_code error;
  fs::rename(unfinished, program, error);
  if (error) return Status::error("cannot write `" + program.string() + "`: " + error.message());
  Result<std::string> stamps = stamp_inputs(options, dependencies.path(), start);
  // Without records the program is only built again next time.
  if (stamps.ok()) (void)nvcc::record_sources(program, *stamps, kMaxCachedPrograms);
  return {};
}

/// Where the program belongs in the cache. Empty if the cache cannot take it.
fs::path cached_program(const Options& options) {
  if (cache_directory().empty()) return {};
  std::error_code error;
  fs::path folder = cache_directory() / "programs";
  fs::create_directories(folder, error);
  constexpr uintmax_t kRoomNeeded = 32 << 20;
  bool usable = access(folder.c_str(), W_OK) == 0 && fs::space(folder, error).available > kRoomNeeded;
  return usable ? folder / build_key(options) : fs::path();
}

}  // namespace

Result<Arguments> take_option(Arguments& arguments, const std::string& name) {
  Arguments values;
  for (auto at = arguments.begin(); at != arguments.end() && *at != "--";) {
    bool is_joined = at->starts_with(name + "=");
    if (!is_joined && *at != name) {
      ++at;
      continue;
    }
    bool has_next = at + 1 != arguments.end() && !at[1].starts_with("--");
    values.push_back(is_joined ? at->substr(name.size() + 1) : has_next ? at[1] : "");
    if (values.back().empty()) return Status::error("`" + name + "` needs a value");
    at = arguments.erase(at, at + (is_joined ? 1 : 2));
  }
  return values;
}

Result<Program> Program::build(const std::string& command, const Arguments& arguments, const Arguments& more_flags) {
  auto separator = std::ranges::find(arguments, "--");
  Arguments flags = more_flags;
  flags.insert(flags.end(), arguments.begin(), separator);
  Result<Options> options = nvcc::parse_command_line(flags);
  if (!options.ok())
    return Status::error(options.status().message() + "\nhelp: the program's own arguments go after `--`");
  if (options->inputs.empty())
    return Status::error("no file to " + command + "; try `heddle " + command + " program.cu`");
  if (options->phase != nvcc::Phase::Link || !options->output.empty() || options->shared || options->dry_run ||
      options->run) {
    return Status::error("`heddle " + command + "` chooses its own output; to keep one, use heddle-nvcc");
  }

  Program program;
  program.options_ = *options;
  program.command_ = {fs::path(options->inputs[0].path).stem()};
  if (separator != arguments.end()) program.command_.insert(program.command_.end(), separator + 1, arguments.end());
  program.path_ = cached_program(*options);
  if (program.path_.empty()) {
    HEDDLE_ASSIGN(TemporaryDirectory folder, TemporaryDirectory::create());
    program.path_ = program.folder_.emplace(std::move(folder)).path() / "program";
    HEDDLE_TRY(build_into(program.path_, options->flags));
  } else if (!nvcc::is_current(program.path_)) {
    HEDDLE_TRY(build_into_cache(program.path_, *options));
  }
  if (access(program.path_.c_str(), X_OK) != 0) {  // Its file system forbids execution.
    HEDDLE_ASSIGN(std::string bytes, read_file(program.path_));
    HEDDLE_ASSIGN(MemoryFile copy, MemoryFile::create(bytes));
    program.path_ = os::descriptor_path(program.copy_.emplace(std::move(copy)).descriptor());
  }
  return program;
}

std::optional<Program> Program::prebuilt(const Arguments& arguments) {
  if (arguments.empty() || (arguments.size() > 1 && arguments[1] != "--")) return std::nullopt;
  // On some file systems every file is executable.
  for (const char* extension : {".cu", ".c", ".cc", ".cpp", ".cxx", ".o", ".a"})
    if (arguments[0].ends_with(extension)) return std::nullopt;
  std::error_code error;
  bool is_file = fs::is_regular_file(arguments[0], error) && access(arguments[0].c_str(), X_OK) == 0;
  Program program;
  program.path_ = is_file ? fs::absolute(arguments[0], error).string() : nvcc::find_on_path(arguments[0]).value_or("");
  if (!fs::is_regular_file(program.path_, error)) return std::nullopt;
  program.command_ = arguments;
  if (arguments.size() > 1) program.command_.erase(program.command_.begin() + 1);
  return program;
}

Status Program::run() const {
  // Unlike an ignored signal, a caught one has its default effect in the child.
  auto previous = std::signal(SIGINT, [](int) {});
  if (previous == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  Status status = nvcc::run_process(path_, command_);
  std::signal(SIGINT, previous);
  return status;
}

Status Program::become() const { return folder_ ? run() : nvcc::replace_process(path_, command_); }

}  // namespace heddle::cli
