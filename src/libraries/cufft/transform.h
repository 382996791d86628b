// A batch of transforms of one to three dimensions, on a CPU.
#pragma once

#include <cufft.h>

#include <array>

#include "libraries/common/cpu.h"

namespace heddle::cufft {

/// What a plan is asked for, as `cufftMakePlanMany64` takes it.
struct Request {
  struct Layout {
    std::array<long long, 3> embedding{};
    long long stride = 1, distance = 0;
  };

  int rank = 0;
  std::array<long long, 3> sizes{};
  cufftType type = CUFFT_C2C;
  long long batch = 1;
  bool has_layouts = false;  ///< Otherwise the data is dense.
  Layout in, out;

  bool is_double() const { return type >= CUFFT_Z2Z; }
  bool is_from_real() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
  bool is_to_real() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
};

/// `in` and `out` are device pointers. Requires a valid request.
void transform(libraries::Cpu& cpu, const Request& request, const void* in, void* out, bool inverse);

}  // namespace heddle::cufft
