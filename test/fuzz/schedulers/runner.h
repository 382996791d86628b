// How the fuzzer compiles and runs a kernel. Two programs share everything else: in_process.cpp links LLVM and is
// fast, and through_cache.cpp goes the way of a real program and can be cross-built.
#pragma once

#include <string>
#include <vector>

#include "backend/cpu/engine.h"

namespace heddle::fuzz {

struct Variant {
  std::string scheduler;  ///< As `--scheduler` takes it.
  std::string isa;
  std::array<uint32_t, 3> block{};
  bool unoptimised = false;
  /// `tuned`, `quick`, or `mixed`: quick code that hands over within a block, and then between two.
  std::string tier = "tuned";
};

/// The oracle is compiled for the first.
std::vector<std::string> runnable_isas();

/// Runs the kernel `fuzz` of `ptx` on `grid`, whose `kernel` is not set.
Status run_variant(const std::string& ptx, const Variant& variant, cpu::Grid grid);

}  // namespace heddle::fuzz
