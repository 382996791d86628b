// The kernel compiler, a program of its own, so that LLVM is loaded only on a cache miss.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "support/status.h"

namespace heddle::cpu {

struct KernelCompiler {
  std::filesystem::path program;
  std::string build;  ///< Differs between any two builds of the program.

  /// Looks under `HEDDLE_HOME`, under `image_home`, beside the runtime library and the running program, and beside
  /// each `heddle` on PATH.
  static Result<KernelCompiler> find(const std::filesystem::path& image_home);
};

/// What the kernels of one module are made from, and by.
struct CompilerInput {
  KernelCompiler compiler;
  std::string ptx, ptx_hash;
  bool debug = false;
};

/// `HEDDLE_CPU_TIER`
enum class TierChoice { Automatic, Quick, Tuned };
Result<TierChoice> chosen_tier();

/// The compiler's arguments for a kernel, given this CPU and the environment's settings. They name no tier.
Result<std::vector<std::string>> compiler_arguments(const std::string& kernel, std::array<uint32_t, 3> block,
                                                    bool debug);

}  // namespace heddle::cpu
