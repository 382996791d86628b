#include "cli/profiled_run.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "cli/commands.h"
#include "cli/program.h"
#include "nvcc/process.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

void set_or_unset(const char* variable, const std::string& value) {
  value.empty() ? unsetenv(variable) : setenv(variable, value.c_str(), 1);
}

/// `COMMAND [--] arguments` or `SCRIPT.py [--] arguments`.
std::optional<Program> find_command(Arguments arguments) {
  if (arguments.empty()) return std::nullopt;
  if (arguments.size() > 1 && arguments[1] == "--") arguments.erase(arguments.begin() + 1);
  if (arguments[0].ends_with(".py") && access(arguments[0].c_str(), X_OK) != 0)
    arguments.insert(arguments.begin(), "python3");
  arguments.insert(arguments.begin() + 1, "--");
  return Program::prebuilt(arguments);
}

std::string command_name(const Arguments& arguments) {
  auto script = std::ranges::find_if(arguments, [](const std::string& word) { return word.ends_with(".py"); });
  return script == arguments.end() ? arguments[0] : *script;
}

}  // namespace

Result<profile::Gpu> default_gpu() {
  const char* name = std::getenv(profile::kGpuVariable);
  return profile::find_gpu(name && *name ? name : profile::kDefaultGpu);
}

Result<ProfiledRun> run_profiled(const Arguments& arguments, const ProfileSettings& settings) {
  if (const char* device = std::getenv("HEDDLE_DEVICE"); device && std::string_view(device) == "gpu")
    return Status::error("the profiler runs kernels on the CPU, but HEDDLE_DEVICE is `gpu`; unset it");
  std::optional<Program> command = find_command(arguments);
  bool is_command = command.has_value();
  if (is_command) HEDDLE_TRY(take_place_of_driver());  // For what loads it by name, as Python's frameworks do.
  HEDDLE_ASSIGN(Program program,
                is_command ? std::move(*command) : Program::build("profile", arguments, {"--profile-kernels"}));
  if (!is_command && program.options().tool != "profile")
    return Status::error("a program cannot be checked and profiled at once; leave out `--check`");
  if (program.options().device_debug)
    std::fputs("heddle: warning: with -G, the counts are those of code that is not optimised\n", stderr);

  HEDDLE_ASSIGN(TemporaryDirectory recordings, TemporaryDirectory::create());
  setenv("HEDDLE_DEVICE", "cpu", 1);
  setenv(profile::kRecordingVariable, fs::absolute(recordings.path()).c_str(), 1);
  setenv(profile::kGpuVariable, std::string(settings.gpu.name).c_str(), 1);
  set_or_unset(profile::kSampleVariable, settings.sampled_blocks ? std::to_string(settings.sampled_blocks) : "");
  set_or_unset(profile::kGpuTimeVariable, settings.follows_gpu_time ? "1" : "");
  nvcc::pass_on_signals();
  Status ending = program.run();

  HEDDLE_ASSIGN(profile::Profile profile, profile::read_profile(recordings.path(), settings.gpu));
  profile.program = is_command ? command_name(arguments) : program.name();
  if (is_command && ending.ok() && profile.processes.empty())
    return Status::error(
        "`" + profile.program +
        "` recorded nothing; if it uses CUDA, compile it with `heddle-nvcc --profile-kernels`, or give "
        "`heddle profile` its source");
  return ProfiledRun{std::move(profile), ending};
}

Status check_report_file(const std::string& path) {
  std::error_code error;
  fs::path folder = fs::absolute(path, error).parent_path();
  for (const char* extension : {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py"})
    if (path.ends_with(extension))
      return Status::error("will not write a report over the source file `" + path +
                           "`; name the report first, as in `--html report.html program.cu`");
  if (char magic[4] = {};
      fs::is_regular_file(path, error) && std::ifstream(path).read(magic, 4) && std::string_view(magic, 4) == "\177ELF")
    return Status::error("will not write a report over the program `" + path + "`");
  if (path == "-") return {};
  if (fs::is_directory(path, error)) return Status::error("cannot write `" + path + "`: it is a folder");
  if (access(fs::exists(path, error) ? path.c_str() : folder.c_str(), W_OK) == 0) return {};
  return Status::error("cannot write `" + path + "`: " + std::strerror(errno));
}

Status write_report(const std::string& path, const std::string& text) {
  if (path == "-") {
    bool is_written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    return is_written ? Status() : Status::error("cannot write the report to standard output");
  }
  std::error_code error;
  if (fs::file_status status = fs::symlink_status(path, error); !exists(status) || is_regular_file(status))
    return write_file_atomically(path, text);
  // A link, a pipe or a device must not be replaced.
  return std::ofstream(path) << text << std::flush ? Status() : Status::error("cannot write `" + path + "`");
}

}  // namespace heddle::cli
