#pragma once

#include "nvcc/options.h"

namespace heddle::nvcc {

/// Carries out a command line: compiles each source, then links device code, archives or links as the phase asks.
///
/// A .cu file goes to heddle-frontend, and a .c or .cpp file to the host compiler. A failed step leaves no output.
Status build(const Options& options);

}  // namespace heddle::nvcc
