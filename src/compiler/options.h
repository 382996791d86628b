// What, besides its PTX, decides the machine code of a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace heddle::compiler {

enum class Isa { Sse4, Avx2, Avx512, Neon };

enum class SchedulerChoice { Automatic, Simd, Coroutine };

struct Options {
  std::string kernel;
  Isa isa = Isa::Avx2;
  /// The block shape to specialise on. 0 leaves a dimension to be read at launch.
  std::array<uint32_t, 3> block = {0, 0, 0};
  SchedulerChoice scheduler = SchedulerChoice::Automatic;
  bool debug = false;
  bool profile = false;                ///< Send the events of profile/model/sites.h.
  std::string* explanation = nullptr;  ///< If set, gets the text that simd/explain.h describes.
};

}  // namespace heddle::compiler
