// The SIMD scheduler: runs a block's threads as the lanes of vectors.
#pragma once

#include "abi/kernel_abi.h"
#include "compiler/options.h"
#include "support/status.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

/// Adds an `abi::RunBlocks` entry point to the kernel's module. `tune_sweeps` optimises it.
///
/// Requires: cleaned-up thread IR, with every call that can be inlined inlined, the block shape of `options` folded
/// in, and polling loops marked.
/// Ensures: on success `kernel` is gone. A failure says what lockstep cannot do, and leaves `kernel` as it was.
Result<abi::KernelInfo> schedule_simd(llvm::Function& kernel, const Options& options);

}  // namespace heddle::compiler
