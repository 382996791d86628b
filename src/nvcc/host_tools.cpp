#include "nvcc/host_tools.h"

#include <unistd.h>

#include <algorithm>

#include "nvcc/host_toolchain.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "os/filter.h"

namespace heddle::nvcc {
namespace {

namespace fs = std::filesystem;

/// The `-I` and `-D` flags that the host's compiler adds if it is MPI's wrapper, as in `-ccbin mpicxx`.
Arguments mpi_wrapper_flags(const Options& options) {
  std::string compiler = host_compiler(options);
  if (!fs::path(compiler).filename().string().starts_with("mpi")) return {};
  Result<std::string> command = run_filter({compiler, "-show"}, "");
  Arguments flags = command.ok() ? split_words(*command) : Arguments();
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-I") && !flag.starts_with("-D"); });
  return flags;
}

/// lld is several times as fast as the system's linker, but cannot read g++'s link-time-optimization objects.
bool can_use_lld(const Options& options) {
  std::error_code error;
  return exists(llvm_programs() / "ld.lld", error) && std::ranges::none_of(options.host_flags, [](const auto& flag) {
           return flag.starts_with("-flto") || flag.starts_with("-fuse-ld");
         });
}

/// g++ 8 does not know `-fuse-ld=lld`, so a self-contained install has lld under the name `ld` too.
Arguments lld_flags() {
  Arguments flags = {"-B" + llvm_programs().string()};
  if (std::error_code error; !exists(home() / "lib/heddle/llvm/bin/ld", error)) flags.emplace_back("-fuse-ld=lld");
  return flags;
}

/// Whether the program will load one of Heddle's shared libraries, and so must know their folder.
bool names_shared_library(const Arguments& inputs) {
  return std::ranges::any_of(inputs, [](const std::string& input) {
    std::error_code error;
    return input.starts_with("-l") && exists(home() / "lib" / ("lib" + input.substr(2) + ".so"), error);
  });
}

}  // namespace

std::string host_compiler(const Options& options) {
  const char* from_environment = std::getenv("NVCC_CCBIN");
  std::string named = options.host_compiler.empty() && from_environment ? from_environment : options.host_compiler;
  if (named.empty()) return default_host_compiler().value_or("g++");
  std::error_code error;
  return fs::is_directory(named, error) ? named + "/g++" : named;
}

Result<Options> parse_command_line(const Arguments& arguments) {
  HEDDLE_ASSIGN(Options options, parse_options(with_environment_flags(arguments)));
  Arguments wrapped = mpi_wrapper_flags(options);
  if (wrapped.empty()) return options;
  append(options.flags, wrapped);
  return parse_options(options.flags);
}

Arguments host_compile_command(const Options& options, const Input& input, const std::string& output) {
  Arguments command = {host_compiler(options)};
  bool is_c = input.language == Language::C;
  if (options.forced_language || input.path.ends_with(".c")) append(command, {"-x", is_c ? "c" : "c++"});
  if (!is_c && !options.standard.empty()) command.push_back("-std=c++" + options.standard);
  if (!options.host_optimization.empty()) command.push_back(options.host_optimization);
  if (options.tool == "check") command.emplace_back("-g1");  // For the call stacks in reports.
  if (options.host_debug) command.emplace_back("-g");
  if (options.no_warnings) command.emplace_back("-w");
  if (options.warnings_are_errors) command.emplace_back("-Werror");
  if (options.shared) command.emplace_back("-fPIC");
  append(command, nvcc_macros(options, false));
  append(command, options.macros);
  for (const std::string& directory : toolkit_include_directories()) append(command, {"-isystem", directory});
  append(command, user_include_flags(options));
  append(command, options.host_flags);
  append(command, dependency_flags(options, input.path, output));
  command.push_back(input.path);
  if (options.phase != Phase::Dependencies)
    append(command, {options.phase == Phase::Preprocess ? "-E" : "-c", "-o", output});
  return command;
}

Arguments link_command(const Options& options, const Arguments& inputs, const std::string& output) {
  std::string libraries = home() / "lib";
  // Heddle's folder comes first, so that -lcudart never finds NVIDIA's through LIBRARY_PATH.
  Arguments command = {host_compiler(options), "-o", output, "-L" + libraries};
  for (const std::string& directory : options.library_directories) command.push_back("-L" + directory);
  if (can_use_lld(options)) append(command, lld_flags());
  if (options.shared) command.emplace_back("-shared");
  append(command, options.host_flags);
  // clang's OpenMP code needs LLVM's library, which serves g++'s code too if it comes before libgomp.
  if (options.uses_openmp()) {
    append(command, {llvm_libraries() / "libomp.so", "-Xlinker", "-rpath", "-Xlinker", llvm_libraries()});
  }
  if (options.tool == "check")
    append(command, {"-Wl,--whole-archive", libraries + "/heddle/libstart_check.a", "-Wl,--no-whole-archive"});
  // NVBLAS is OpenBLAS under another name, and a self-contained install has its own.
  if (std::string blas = libraries + "/heddle/blas";
      std::ranges::count(inputs, "-lnvblas") && !access(blas.c_str(), X_OK))
    append(command, {"-L" + blas, "-Xlinker", "-rpath", "-Xlinker", blas});
  Arguments linked = inputs;
  // A Makefile's habitual -lcudart must not bring a second runtime beside the static one.
  if (options.runtime == RuntimeLinkage::Static) {
    std::erase(linked, "-lcudart");
    // The program can then be copied to a machine with no Heddle.
    for (std::string& input : linked)
      for (const char* library :
           {"cublas", "cublasLt", "cufft", "cufftw", "curand", "cusolver", "cusparse", "nccl", "nvidia-ml"})
        if (input == std::string("-l") + library) input += "_static";
    linked.emplace_back("-lcudart_static");
  }
  if (options.runtime == RuntimeLinkage::Shared) linked.emplace_back("-lcudart");
  // cuRAND's device code was built before Heddle was installed, so it finds Heddle by this path.
  bool needs_library_path = names_shared_library(linked) || std::ranges::count(linked, "-lcurand_static");
  if (options.runtime == RuntimeLinkage::Static) std::erase(linked, "-lcuda");  // It holds the driver API too.
  append(command, linked);
  if (needs_library_path) append(command, {"-Xlinker", "-rpath", "-Xlinker", libraries});
  if (!std::ranges::count(options.host_flags, "-r")) append(command, {"-lstdc++", "-lm", "-lpthread", "-ldl", "-lrt"});
  return command;
}

}  // namespace heddle::nvcc
