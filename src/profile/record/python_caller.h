// Which line of a Python program is making a launch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace heddle::profile {

struct PythonCaller {
  std::string path;
  uint32_t line;
};

/// The calling thread's innermost line outside Python's own and installed packages. Nothing unless
/// share/heddle/python/heddle/profiling.py has run in this process.
std::optional<PythonCaller> python_caller();

}  // namespace heddle::profile
