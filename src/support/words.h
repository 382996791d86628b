// Numbers in messages.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle {

/// `1 thread`, `2 threads`
template <class Integer>
std::string counted(Integer count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

/// `0x1f`
inline std::string hexadecimal(uint64_t value) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

}  // namespace heddle
