// The commands that go to the host's compiler: `-ccbin`, else `$NVCC_CCBIN`, else g++, else LLVM's clang++.
#pragma once

#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

std::string host_compiler(const Options& options);

/// A user's command line, with the flags that the environment and MPI's wrapper add.
Result<Options> parse_command_line(const Arguments& arguments);

/// Compiles or preprocesses a .c or .cpp file, which can include the CUDA headers.
Arguments host_compile_command(const Options& options, const Input& input, const std::string& output);

/// Links a program or a shared library with Heddle's runtime. `inputs` are files and linker flags, in order.
Arguments link_command(const Options& options, const Arguments& inputs, const std::string& output);

}  // namespace heddle::nvcc
