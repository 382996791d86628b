#include "nvcc/host_toolchain.h"

#include <algorithm>

#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "os/filter.h"

namespace heddle::nvcc {
namespace {

namespace fs = std::filesystem;

fs::path own_clang() { return llvm_programs() / "clang++"; }

/// Empty if the compiler does not know the question.
fs::path ask_for_path(const std::string& compiler, const char* question) {
  Result<std::string> answer = run_filter({compiler, question}, "");
  std::error_code error;
  return answer.ok() ? fs::canonical(answer->substr(0, answer->find('\n')), error) : fs::path();
}

Arguments ask_for_header_flags(const std::string& compiler) {
  std::error_code error;
  if (fs::equivalent(compiler, own_clang(), error)) return {};
  fs::path gcc = ask_for_path(compiler, "-print-libgcc-file-name").parent_path();
  if (gcc.empty() || !fs::exists(gcc / "crtbegin.o", error)) return {};
  // A configuration file beside conda's clang names the C library of conda's own GCC.
  Arguments flags = {"--no-default-config", "--gcc-install-dir=" + gcc.string()};
  if (gcc.string().starts_with("/usr/lib")) return flags;
  if (fs::path root = ask_for_path(compiler, "-print-sysroot"); !root.empty())
    flags.push_back("--sysroot=" + root.string());
  return flags;
}

}  // namespace

std::optional<std::string> default_host_compiler() {
  if (find_on_path("g++")) return "g++";
  if (std::error_code error; fs::exists(own_clang(), error)) return own_clang();
  for (const char* name : {"c++", "clang++"})
    if (find_on_path(name)) return name;
  return std::nullopt;
}

Status require_host_compiler(const Options& options) {
  const char* from_environment = std::getenv("NVCC_CCBIN");
  if (!options.host_compiler.empty() || (from_environment && *from_environment) || default_host_compiler()) return {};
  return Status::error(
      std::string("there is no C++ compiler on PATH, and host code needs one's headers and libraries; ") +
      kHowToGetHostCompiler);
}

Arguments host_header_flags(const Options& options) {
  auto chooses_headers = [](const std::string& flag) {
    return flag.starts_with("--gcc-") || flag.starts_with("--sysroot") || flag.starts_with("-stdlib");
  };
  if (std::ranges::any_of(options.host_flags, chooses_headers)) return {};
  static const Arguments flags = ask_for_header_flags(host_compiler(options));  // A process has one command line.
  return flags;
}

}  // namespace heddle::nvcc
