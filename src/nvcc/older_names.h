// Objects of the first release export some instances of templates by clang's name alone, where newer objects ask for
// g++'s. See frontend/dialect/gxx_names.h.
#pragma once

#include "nvcc/options.h"

namespace heddle::nvcc {

/// An object that asks for such an instance has a line of this, g++'s name, a space and clang's name.
inline constexpr const char* kOlderName = "heddle older name: ";

/// Linker flags that give g++'s name to each such instance for which the inputs have clang's.
Arguments flags_for_older_names(const Arguments& linker_inputs, const Arguments& library_directories);

}  // namespace heddle::nvcc
