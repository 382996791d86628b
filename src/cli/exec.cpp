// `heddle exec`: runs a program that was not built with Heddle, with Heddle in place of NVIDIA's driver.
#include <dlfcn.h>

#include <cstdlib>

#include "cli/commands.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "os/loader.h"

namespace heddle::cli {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kNotFoundStatus = 127;

void prepend(const char* variable, const std::string& folder) {
  const char* rest = std::getenv(variable);
  setenv(variable, (rest && *rest ? folder + ":" + rest : folder).c_str(), 1);
}

/// The GPU back end could not find NVIDIA's driver by its name once Heddle's has taken that.
void remember_gpu_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (const void* function = library && !dlsym(library, "__heddle_driver") ? dlsym(library, "cuInit") : nullptr)
    setenv("HEDDLE_GPU_DRIVER", os::file_holding(function).c_str(), 0);
}

}  // namespace

Status take_place_of_driver() {
  const std::filesystem::path& home = nvcc::home();
  if (home.string().find_first_of(":;") != std::string::npos)
    return Status::error("a search path cannot hold `" + home.string() +
                         "`; move Heddle to a folder with no `:` or `;`");
  remember_gpu_driver();
  prepend("PATH", home / "bin");
  prepend("LD_LIBRARY_PATH", home / "lib");
  prepend("LD_LIBRARY_PATH", home / "lib/heddle/exec");
  prepend("PYTHONPATH", home / "share/heddle/python");
  return {};
}

Status execute(const Arguments& arguments) {
  bool has_separator = !arguments.empty() && arguments[0] == "--";
  Arguments command(arguments.begin() + has_separator, arguments.end());
  if (command.empty() || (!has_separator && command[0].starts_with('-')))
    return Status::error("`heddle exec` needs a command; try `heddle exec -- python script.py`", kUsageStatus);
  HEDDLE_TRY(take_place_of_driver());
  std::optional<std::string> program =
      command[0].find('/') == std::string::npos ? nvcc::find_on_path(command[0]) : command[0];
  if (!program) return Status::error("there is no `" + command[0] + "` on PATH", kNotFoundStatus);
  return nvcc::replace_process(*program, command);
}

}  // namespace heddle::cli
