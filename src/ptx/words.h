#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace heddle::ptx {

/// The parts of `text` between any of the separators, without empty ones.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    size_t length = std::min(text.find_first_of(separators), text.size());
    if (length) words.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

}  // namespace heddle::ptx
