// The user's C++ toolchain, which Heddle does not bring. It links programs, and its headers are the ones that they see.
#pragma once

#include <optional>
#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

inline constexpr const char* kHowToGetHostCompiler =
    "install g++: `sudo apt-get install g++`, `sudo dnf install gcc-c++`, or `conda install -c conda-forge gxx`";

/// What is used when neither `-ccbin` nor `NVCC_CCBIN` names one.
std::optional<std::string> default_host_compiler();

/// Fails, with what to install, if no compiler is named and none is found.
Status require_host_compiler(const Options& options);

/// The flags that make clang read the standard headers of the host compiler, whose libraries the program will link.
/// Left alone, it takes the newest GCC in /usr, though that may lack C++, and knows nothing of one elsewhere.
Arguments host_header_flags(const Options& options);

}  // namespace heddle::nvcc
