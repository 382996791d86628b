// Where a running program looks for Heddle.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>

namespace heddle::os {

/// Offers `file` of each install that has it to `accept`, until that says true. The order is `HEDDLE_HOME`, the `known`
/// prefixes, beside the calling library, beside the program, their library paths, and wherever `heddle` is on PATH.
bool search_installs(const std::filesystem::path& file, std::initializer_list<std::filesystem::path> known,
                     const std::function<bool(const std::filesystem::path&)>& accept);

}  // namespace heddle::os
