// Where a command's result goes.
#pragma once

#include <string>
#include <string_view>

#include "support/status.h"

namespace heddle::nvcc {

/// Atomically, unless it is `-` for standard output, a device or a pipe, which renaming cannot replace.
Status write_output(const std::string& path, std::string_view bytes);

}  // namespace heddle::nvcc
