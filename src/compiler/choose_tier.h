// Whether a scheduled kernel becomes quick code or tuned code.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Quick or tuned, as `options.tier` asks. But a kernel that is built for a debugger has only one form, and so has one
/// that is recursive: its quick code would need more stack.
Tier choose_tier(llvm::Module& module, const Options& options);

/// From the size of the module alone, so that it is the same on every run.
uint64_t estimate_tuning_microseconds(const llvm::Module& module);

}  // namespace heddle::compiler
