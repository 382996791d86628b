// Where the parts of this Heddle are, and which CUDA it stands in for. An install can be moved.
#pragma once

#include <filesystem>
#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

inline constexpr int kCudaMajor = 13;
inline constexpr int kCudaMinor = 0;
inline constexpr int kCudaBuild = 88;

/// Heddle's own version, such as "0.1.0".
std::string heddle_version();

/// What `--version` prints. Build scripts pick it apart by line and by word, so it has the shape of NVIDIA's.
std::string version_text(const std::string& program, const std::string& summary);

/// The prefix that holds the running program: the folder with bin/, include/, lib/ and libexec/.
const std::filesystem::path& home();

/// The same for one of Heddle's libraries, by an address in it. A wheel has copies of those in other folders than lib/.
std::filesystem::path home_of_library(const void* address);

/// The folders with clang and lld, and with their libraries and headers. A self-contained install has no clang program.
std::filesystem::path llvm_programs();
std::filesystem::path llvm_libraries();

/// Heddle's headers, then Thrust, CUB and libcu++.
Arguments toolkit_include_directories();

/// The `-D` flags that nvcc gives every file, and with `for_cuda` those that it gives a .cu file.
Arguments nvcc_macros(const Options& options, bool for_cuda);

/// The clang flags that make it read CUDA as nvcc does, as far as flags can. Editors use them too.
Arguments clang_cuda_flags(const Options& options);

/// The flags for the user's own header folders and forced includes.
Arguments user_include_flags(const Options& options);

/// The flags that make a compiler write the dependency file for `output`, if the options ask for one.
Arguments dependency_flags(const Options& options, const std::string& input, const std::string& output);

}  // namespace heddle::nvcc
