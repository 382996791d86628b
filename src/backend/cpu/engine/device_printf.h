// The formatting of `printf` in kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace heddle::cpu {

struct Printed {
  std::string text;
  int arguments = 0;  ///< How many the format consumed, which is what CUDA's `printf` returns.
};

/// `values` are the promoted arguments, each at its natural alignment. A string's bytes lie `memory_offset` past its
/// address.
Printed format_device_printf(const char* format, const std::byte* values, int64_t memory_offset);

}  // namespace heddle::cpu
