// Settings that point other tools at this Heddle.
#include <cstdio>

#include "cli/commands.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"

namespace heddle::cli {
namespace {

void set(const char* variable, const std::string& value) {
  std::printf("export %s=%s\n", variable, nvcc::shell_quote(value).c_str());
}

void prepend(const char* variable, const std::string& folder) {
  std::printf("export %s=%s\"${%s:+:$%s}\"\n", variable, nvcc::shell_quote(folder).c_str(), variable, variable);
}

std::string yaml_quote(const std::string& text) {
  std::string quoted = "'";
  for (char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

}  // namespace

Status print_environment(const Arguments& arguments) {
  if (!arguments.empty()) return Status::error("`heddle env` takes no arguments; use it as: eval \"$(heddle env)\"");
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) set(variable, nvcc::home());
  set("CUDACXX", nvcc::home() / "bin/nvcc");
  prepend("PATH", nvcc::home() / "bin");
  prepend("LIBRARY_PATH", nvcc::home() / "lib/heddle/link");
  prepend("LD_LIBRARY_PATH", nvcc::home() / "lib");
  return {};
}

Status print_clangd_configuration(const Arguments& arguments) {
  HEDDLE_ASSIGN(nvcc::Options options, nvcc::parse_options(arguments));
  Arguments flags = nvcc::clang_cuda_flags(options);
  // These concern only code generation, and an older clangd does not know them.
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "--no-offload-new-driver" || flag.starts_with("--cuda-feature");
  });
  nvcc::append(flags, {"--cuda-host-only", "-include", nvcc::home() / "include/heddle/prelude.h"});
  nvcc::append(flags, options.macros);
  nvcc::append(flags, nvcc::user_include_flags(options));
  std::printf("If:\n  PathMatch: .*\\.cuh?\nCompileFlags:\n");
  // What build systems put in compile_commands.json for nvcc.
  std::printf(
      "  Remove: [-forward-unknown*, --generate-code*, -gencode*, -arch*, -rdc*, --expt-*, --extended-lambda,\n"
      "           --use_fast_math, -Xcompiler*, -Xptxas*, -ccbin*, -lineinfo, -x, -G]\n  Add:\n");
  for (const std::string& flag : flags) std::printf("    - %s\n", yaml_quote(flag).c_str());
  return {};
}

}  // namespace heddle::cli
