// The device memory of generated kernels.
#pragma once

#include <string>

#include "program.h"
#include "runner.h"

namespace heddle::fuzz {

/// Holds the buffers `input`, `far` and `output`, with inaccessible memory around each. It is never freed.
class Arena {
 public:
  Arena();

  /// The bytes of `output` after the kernel has run.
  Result<std::string> run(const Program& program, const Variant& variant);

 private:
  std::byte* input_;
  std::byte* far_;
  std::byte* output_end_;
};

}  // namespace heddle::fuzz
