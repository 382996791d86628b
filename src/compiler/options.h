// What, besides its PTX, decides the machine code of a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "abi/kernel_abi.h"

namespace heddle::compiler {

enum class Isa { Sse4, Avx2, Avx512, Neon };

enum class SchedulerChoice { Automatic, Simd, Coroutine };

/// Quick code is ready sooner, and tuned code runs faster. `First` is quick unless tuning takes hardly any longer.
enum class Tier { Tuned, Quick, First };

/// Where tuned code is to take over from the `abi::QuickProgram` with this fingerprint.
struct ResumePoint {
  uint64_t fingerprint = 0;
  uint32_t loop = 0;
};

struct Options {
  std::string kernel;
  Isa isa = Isa::Avx2;
  /// With `Isa::Avx512`: the CPU also has what Ice Lake and Zen 4 added, which shuffles bytes and counts bits.
  bool has_later_avx512 = false;
  /// The block shape to specialise on. 0 leaves a dimension to be read at launch.
  std::array<uint32_t, 3> block = {0, 0, 0};
  SchedulerChoice scheduler = SchedulerChoice::Automatic;
  Tier tier = Tier::Tuned;
  std::optional<ResumePoint> resume;
  uint32_t abi_version = abi::kKernelAbiVersion;  ///< That of the runtime which asks.
  bool debug = false;
  bool profile = false;                ///< Send the events of profile/model/sites.h.
  bool check = false;                  ///< Send the events of check/model/ptx_sites.h.
  std::string* explanation = nullptr;  ///< If set, gets the text that simd/explain.h describes.

  /// Whether the runtime can be told of an `abi::Violation`.
  bool has_guards() const { return abi_version >= 2; }
  /// Whether the runtime has what abi/cooperation_abi.h describes.
  bool has_cooperation() const { return abi_version >= 2; }
  /// Whether the runtime heeds `abi::KernelInfo::flushes`.
  bool has_flushing_mode() const { return abi_version >= 2; }
};

}  // namespace heddle::compiler
