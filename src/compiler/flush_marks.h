// Keeps LLVM true to a kernel that runs in the CPU's flushing mode (lower/flushing_mode.h).
//
// LLVM takes `x * 1` for `x`, which would leave a subnormal as it is. So each result is marked by `llvm.canonicalize`,
// which stays when the arithmetic goes, and which then does the flushing.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Makes LLVM fold constants as the mode computes, in each function so far. It leaves other kernels alone.
void declare_flushing_mode(llvm::Module& module);

/// Drops the marks that arithmetic before or after them makes needless. Requires: only code generation follows.
void drop_flush_marks(llvm::Module& module);

}  // namespace heddle::compiler
