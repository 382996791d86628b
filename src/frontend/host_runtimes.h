// Host code is compiled by clang and linked by g++, whose libraries for OpenMP, coverage and the sanitizers are not the
// ones that clang's code calls. These bridge the difference inside each object, so that any link command works.
#pragma once

#include <string>

#include "frontend/clang_flags.h"

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// For the host pass: the headers that hold the bridges, and where coverage files go for this output.
Arguments host_runtime_flags(const Options& options, const std::string& source, const std::string& output);

/// Before optimization. Sends OpenMP's calls through include/heddle/gnu_openmp.h, if that has every one that the module
/// makes. Otherwise, as with tasks, the module is left to LLVM's library.
void call_gnu_openmp(llvm::Module& module);

/// After optimization, which is when clang instruments code.
void call_gnu_instrumentation(llvm::Module& module);

}  // namespace heddle::frontend
