// A program is cached under a hash of its command line, beside records of every file that went into it.
#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "nvcc/build.h"
#include "nvcc/file_stamps.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "support/hash.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using nvcc::append;
using nvcc::Options;

constexpr size_t kMaxCachedPrograms = 128;

/// Adds the prerequisites of the rules in a dependency file.
void add_prerequisites(std::string_view rules, std::set<std::string>& files) {
  std::string word;
  for (size_t i = 0; i < rules.size(); i++) {
    std::string_view pair = rules.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += rules[++i];
    } else if (rules[i] != ' ' && rules[i] != '\n' && pair != "\\\n") {
      word += rules[i];
    } else {
      if (!word.empty() && !word.ends_with(':')) files.insert(word);
      word.clear();
    }
  }
}

std::set<std::string> files_behind(const Options& options, const fs::path& dependency_folder) {
  std::set<std::string> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(dependency_folder, error)) {
    if (Result<std::string> rules = read_file(entry.path()); rules.ok()) add_prerequisites(*rules, files);
  }
  for (const nvcc::Input& input : options.inputs) {
    if (!input.path.starts_with('-')) files.insert(input.path);
    if (!input.path.starts_with("-l")) continue;
    for (const std::string& folder : options.library_directories)
      files.insert(folder + "/lib" + input.path.substr(2) + ".a");
  }
  for (const char* part :
       {"bin/heddle", "libexec/heddle/heddle-frontend", "lib/heddle/devicelib.bc", "lib/libcudart_static.a"}) {
    files.insert(nvcc::home() / part);
  }
  return files;
}

bool is_installed(const std::string& path) {
  return path.starts_with("/usr/") || path.starts_with(nvcc::home().string() + "/");
}

/// Fails if a file changed during the build, since the program may hold either version.
Result<std::string> stamp_files(const std::set<std::string>& files, fs::file_time_type build_start) {
  std::string stamps;
  for (const std::string& path : files) {
    stamps += is_installed(path) ? nvcc::stamp_by_time(path) : nvcc::stamp_by_content(path);
    std::error_code error;
    fs::file_time_type written = fs::last_write_time(path, error);
    if (written > build_start && written <= fs::file_time_type::clock::now()) return Status::error(path + " changed");
  }
  return stamps;
}

Status build_into(const fs::path& program, Arguments flags, const Arguments& more_flags = {}) {
  append(flags, more_flags);
  append(flags, {"-o", program});
  HEDDLE_ASSIGN(Options options, nvcc::parse_options(flags));
  return nvcc::build(options);
}

Status build_into_cache(const fs::path& program, const Options& options) {
  HEDDLE_ASSIGN(TemporaryDirectory dependencies, TemporaryDirectory::create());
  fs::file_time_type start = fs::file_time_type::clock::now();
  fs::path unfinished = program.string() + "-" + std::to_string(getpid());
  HEDDLE_TRY(build_into(unfinished, options.flags, {"-MD", "-MF", dependencies.path().string() + "/"}));
  std::error_code error;
  fs::rename(unfinished, program, error);
  if (error) return Status::error("cannot write `" + program.string() + "`: " + error.message());
  Result<std::string> stamps = stamp_files(files_behind(options, dependencies.path()), start);
  // Without records the program is only built again next time.
  if (stamps.ok()) (void)nvcc::record_sources(program, *stamps, kMaxCachedPrograms);
  return {};
}

/// Where the program belongs in the cache. Empty if the cache cannot take it.
fs::path cached_program(const Options& options) {
  if (cache_directory().empty()) return {};
  std::error_code error;
  Hasher key;
  key.add(nvcc::home().string()).add(fs::current_path(error).string());
  for (const std::string& flag : options.flags) key.add(flag);
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_CCBIN"}) {
    key.add(std::getenv(variable) ? std::getenv(variable) : "");
  }
  fs::path folder = cache_directory() / "programs";
  fs::create_directories(folder, error);
  constexpr uintmax_t kRoomNeeded = 32 << 20;
  bool usable = access(folder.c_str(), W_OK) == 0 && fs::space(folder, error).available > kRoomNeeded;
  return usable ? folder / key.finish() : fs::path();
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
  append(flags, nvcc::with_environment_flags({arguments.begin(), separator}));
  Result<Options> options = nvcc::parse_options(flags);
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
