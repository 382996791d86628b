#pragma once

#include <cstddef>

namespace heddle::os {

/// Whether a debugger had the process when this was first asked.
bool is_being_debugged();

/// Replaces a range with zeros that also show at `mirror`, where a debugger can reach them and the program cannot.
bool map_zeros_for_debugger(void* at, void* mirror, size_t bytes);

}  // namespace heddle::os
