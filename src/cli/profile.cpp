// heddle profile: runs a program that records its kernels, and turns the recording into reports.
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <fstream>

#include "cli/commands.h"
#include "cli/program.h"
#include "profile/report/limits.h"
#include "profile/report/reports.h"

namespace heddle::cli {

const char kProfileOptions[] = R"(
options:
  --html FILE                    write a page that pictures the profile
  --json FILE                    write every counter, for each launch and line
  --trace FILE                   write the timeline of streams as a Chrome trace, for Perfetto
  --gpu NAME                     T4, RTX3060, RTX4090, A100 or H100 (the default)
  --registers [KERNEL:]N         a thread's registers, as `nvcc -Xptxas -v` gives them; otherwise they are estimated
  --max [KERNEL:]METRIC=NUMBER   exit with status 3 if a launch is above this, as in --max sectors_per_request=8
  --min [KERNEL:]METRIC=NUMBER   the same for below, as in --min occupancy=0.5

FILE... may instead be one program that `heddle-nvcc --profile-kernels` built, or a command that runs such programs.
)";

namespace {

namespace fs = std::filesystem;
using namespace heddle::profile;

constexpr int kLimitStatus = 3;
constexpr uint32_t kMostRegisters = 255;

struct Output {
  std::string path;
  std::string (*render)(const Profile&);
};

struct Request {
  Gpu gpu;
  std::vector<Output> outputs;
  std::multimap<std::string, uint32_t> registers;  ///< By kernel, so that the empty name, for all, comes first.
  std::vector<Limit> limits;
};

/// A long run should not end in finding that its report has nowhere to go.
Status check_output(const std::string& path, const std::vector<Output>& others) {
  std::error_code error;
  fs::path folder = fs::absolute(path, error).parent_path();
  for (const char* extension : {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"})
    if (path.ends_with(extension))
      return Status::error("will not write a report over the source file `" + path +
                           "`; name the report first, as in `--html report.html program.cu`");
  if (char magic[4] = {};
      fs::is_regular_file(path, error) && std::ifstream(path).read(magic, 4) && std::string_view(magic, 4) == "\177ELF")
    return Status::error("will not write a report over the program `" + path + "`");
  for (const Output& other : others)
    if (other.path == path) return Status::error("two reports cannot both go to `" + path + "`");
  if (path == "-") return {};
  if (fs::is_directory(path, error)) return Status::error("cannot write `" + path + "`: it is a folder");
  if (access(fs::exists(path, error) ? path.c_str() : folder.c_str(), W_OK) == 0) return {};
  return Status::error("cannot write `" + path + "`: " + std::strerror(errno));
}

Status write_output(const std::string& path, const std::string& text) {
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

Result<Request> take_request(Arguments& arguments) {
  Request request;
  HEDDLE_ASSIGN(Arguments gpus, take_option(arguments, "--gpu"));
  HEDDLE_ASSIGN(request.gpu, find_gpu(gpus.empty() ? kDefaultGpu : gpus.back()));
  for (auto [option, render] :
       {std::pair("--json", &json_report), {"--html", &html_page}, {"--trace", &chrome_trace}}) {
    HEDDLE_ASSIGN(Arguments paths, take_option(arguments, option));
    for (const std::string& path : paths) {
      HEDDLE_TRY(check_output(path, request.outputs));
      request.outputs.push_back({path, render});
    }
  }
  HEDDLE_ASSIGN(Arguments counts, take_option(arguments, "--registers"));
  for (const std::string& text : counts) {
    auto [kernel, digits] = split_kernel_prefix(text);
    uint32_t count = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, count).ptr != end || count < 1 || count > kMostRegisters)
      return Status::error("`--registers` takes [KERNEL:]N, with N from 1 to 255, not `" + text + "`");
    request.registers.emplace(kernel, count);
  }
  for (bool is_maximum : {true, false}) {
    HEDDLE_ASSIGN(Arguments texts, take_option(arguments, is_maximum ? "--max" : "--min"));
    for (const std::string& text : texts) {
      HEDDLE_ASSIGN(request.limits.emplace_back(), Limit::parse(text, is_maximum));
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
  Status status;
  for (const Limit& limit : request.limits) {
    Result<std::vector<std::string>> breaches = limit.check(profile);
    for (const std::string& breach :
         breaches.ok() ? *breaches : Arguments{"a limit cannot be judged: " + breaches.status().message()}) {
      std::fprintf(stderr, "%sheddle: error: %s\n", status.ok() ? "\n" : "", breach.c_str());
      status = Status::error("", kLimitStatus);
    }
  }
  return status;
}

}  // namespace

Status profile_program(const Arguments& given) {
  Arguments arguments = given;
  HEDDLE_ASSIGN(Request request, take_request(arguments));
  if (const char* device = std::getenv("HEDDLE_DEVICE"); device && std::string_view(device) == "gpu")
    return Status::error("`heddle profile` runs kernels on the CPU, but HEDDLE_DEVICE is `gpu`; unset it");
  std::optional<Program> prebuilt = Program::prebuilt(arguments);
  bool is_prebuilt = prebuilt.has_value();
  HEDDLE_ASSIGN(Program program,
                is_prebuilt ? std::move(*prebuilt) : Program::build("profile", arguments, {"--profile-kernels"}));
  if (!is_prebuilt && program.options().tool != "profile")
    return Status::error("a program cannot be checked and profiled at once; leave out `--check`");
  if (program.options().device_debug)
    std::fputs("heddle: warning: with -G, the counts are those of code that is not optimised\n", stderr);
  HEDDLE_ASSIGN(TemporaryDirectory recordings, TemporaryDirectory::create());
  setenv(kRecordingVariable, fs::absolute(recordings.path()).c_str(), 1);
  Status run = program.run();

  HEDDLE_ASSIGN(Profile profile, read_profile(recordings.path(), request.gpu));
  if (is_prebuilt && run.ok() && profile.processes.empty())
    return Status::error("`" + program.name() +
                         "` recorded nothing; compile it with `heddle-nvcc --profile-kernels`, or give "
                         "`heddle profile` its source");
  profile.program = program.name();
  give_registers(request, profile);
  std::fputs(terminal_summary(profile).c_str(), stderr);
  for (const Output& output : request.outputs) HEDDLE_TRY(write_output(output.path, output.render(profile)));
  Status limits = check_limits(request, profile);
  return run.ok() ? limits : run;
}

}  // namespace heddle::cli
