#pragma once

#include "support/status.h"

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Refuses what NVIDIA's tools would, so that a program that builds here also loads on a GPU: too much static shared
/// memory, constant memory or parameters. The module is optimized, so unused variables do not count.
Status check_device_limits(const llvm::Module& module);

/// Refuses an assignment to a `__constant__` variable. The module is not yet optimized.
Status check_constants_are_not_written(const llvm::Module& module);

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kSharedSpace = 3;
inline constexpr unsigned kConstantSpace = 4;

}  // namespace heddle::frontend
