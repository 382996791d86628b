#include "nvcc/toolkit.h"

#include "nvcc/targets.h"
#include "os/loader.h"
#include "os/process.h"
#include "support/hash.h"

namespace heddle::nvcc {

namespace fs = std::filesystem;

std::string heddle_version() { return HEDDLE_VERSION; }

std::string version_text(const std::string& program, const std::string& summary) {
  std::string release = std::to_string(kCudaMajor) + "." + std::to_string(kCudaMinor);
  // The first number, and the last capital V, must be the release's.
  return program + ": NVIDIA (R) " + summary + ", as Heddle implements it\n" +
         "Heddle is an independent implementation of CUDA. This is not NVIDIA's program.\n" +
         "Built on clang and LLVM\n" + "Cuda compilation tools, release " + release + ", V" + release + "." +
         std::to_string(kCudaBuild) + "\nBuild cuda_" + release + ".r" + release + "/heddle." + heddle_version() + "\n";
}

const fs::path& home() {
  static const fs::path prefix = [] {
    fs::path folder = os::own_program().parent_path();
    return folder.filename() == "bin" ? folder.parent_path() : folder.parent_path().parent_path();
  }();
  return prefix;
}

fs::path home_of_library(const void* address) {
  std::error_code error;
  fs::path folder = fs::canonical(os::file_holding(address), error).parent_path();
  while (folder.has_relative_path() && !fs::exists(folder / "libexec/heddle", error)) folder = folder.parent_path();
  return folder;
}

// Through a C string whose length is found at run time: conda rewrites the prefix inside the binary.
static fs::path built_in_path(const char* path) {
  const char* volatile opaque = path;
  return opaque;
}

/// A self-contained install has the parts of LLVM that are files. Any other uses the LLVM that it was built against.
static fs::path llvm_folder(const char* bundled, const char* built_against) {
  std::error_code error;
  fs::path folder = home() / "lib/heddle/llvm" / bundled;
  return fs::exists(folder, error) ? folder : built_in_path(built_against);
}

fs::path llvm_programs() { return llvm_folder("bin", HEDDLE_LLVM_PROGRAMS); }
fs::path llvm_libraries() { return llvm_folder("lib", HEDDLE_LLVM_LIBRARIES); }

Arguments toolkit_include_directories() { return {home() / "include", home() / "include/cccl"}; }

Arguments nvcc_macros(const Options& options, bool for_cuda) {
  Arguments macros = {"-D__NVCC__",
                      "-D__HEDDLE__",
                      "-D__CUDACC_VER_MAJOR__=" + std::to_string(kCudaMajor),
                      "-D__CUDACC_VER_MINOR__=" + std::to_string(kCudaMinor),
                      "-D__CUDACC_VER_BUILD__=" + std::to_string(kCudaBuild),
                      "-D__CUDA_API_VER_MAJOR__=" + std::to_string(kCudaMajor),
                      "-D__CUDA_API_VER_MINOR__=" + std::to_string(kCudaMinor)};
  if (options.per_thread_stream) macros.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  if (!for_cuda) return macros;
  append(macros, {"-D__CUDACC__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__"});
  std::string list;
  for (const image::Target& target : options.targets)
    if (std::string entry = "," + std::to_string(target.capability * 10); !list.ends_with(entry)) list += entry;
  // clang lists only the target of the pass.
  if (options.targets.size() > 1) append(macros, {"-U__CUDA_ARCH_LIST__", "-D__CUDA_ARCH_LIST__=" + list.substr(1)});
  if (options.relocatable) macros.emplace_back("-D__CUDACC_RDC__");
  if (options.extended_lambda) macros.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
  if (options.relaxed_constexpr) macros.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  if (options.device_debug) macros.emplace_back("-D__CUDACC_DEBUG__");
  if (options.fast_math) macros.emplace_back("-D__USE_FAST_MATH__");
  return macros;
}

Arguments clang_cuda_flags(const Options& options) {
  // Heddle's headers need C++11.
  std::string standard = options.standard.empty() ? "17" : options.standard == "03" ? "11" : options.standard;
  Arguments flags = {"-xcuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "--no-offload-new-driver",
                     "--cuda-gpu-arch=" + options.target.name(),
                     "--cuda-feature=+ptx" + std::to_string(working_ptx_version(options.target)),
                     // Without a version, clang launches kernels through the retired cudaConfigureCall.
                     "-Xclang", "-target-sdk-version=12.8", "-std=gnu++" + standard};
#define ALLOWED(warning) flags.emplace_back("-Wno-" warning);
#define ONLY_WARNS(warning) flags.emplace_back("-Wno-error=" warning);
#include "nvcc/warnings.def"
  append(flags, nvcc_macros(options, true));
  for (const std::string& directory : toolkit_include_directories()) append(flags, {"-isystem", directory});
  return flags;
}

Arguments user_include_flags(const Options& options) {
  Arguments flags;
  for (const std::string& directory : options.include_directories) append(flags, {"-I", directory});
  for (const std::string& directory : options.system_include_directories) append(flags, {"-isystem", directory});
  for (const std::string& header : options.forced_includes) append(flags, {"-include", header});
  return flags;
}

Arguments dependency_flags(const Options& options, const std::string& input, const std::string& output) {
  bool only_dependencies = options.phase == Phase::Dependencies;
  if (!only_dependencies && !options.write_dependencies) return {};
  fs::path object = fs::path(options.output_directory) / fs::path(input).filename().replace_extension(".o");
  std::string target = only_dependencies || options.output.empty() ? object.string() : options.output;
  std::string file = only_dependencies ? output : fs::path(target).replace_extension(".d").string();
  if (!options.dependency_file.empty()) file = options.dependency_file;
  if (file.ends_with('/')) file += hash_bytes(input) + ".d";
  Arguments flags = {options.system_dependencies ? "-MD" : "-MMD", "-MF", file};
  if (only_dependencies) flags[0].pop_back();
  append(flags,
         options.dependency_target.empty() ? Arguments{"-MQ", target} : Arguments{"-MT", options.dependency_target});
  if (options.phony_dependencies) flags.emplace_back("-MP");
  return flags;
}

}  // namespace heddle::nvcc
