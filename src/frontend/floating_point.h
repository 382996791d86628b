// The floating-point flags, and PTX that gives the same bits on a GPU and on the CPU.
#pragma once

#include "nvcc/options.h"

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Records -ftz, -prec-div and -prec-sqrt in a file's own code, before the device library joins it: the library's
/// error bounds need exact division.
void mark_float_modes(llvm::Module& module, const nvcc::Options& options);

/// Gives every function the module's denormal mode, the library's included.
void spread_denormal_mode(llvm::Module& module);

/// Decides what the flags left open, after optimization.
///   a * b + c          fma(a, b, c), where both operations may contract
///   x / y, sqrt(x)     the approximate instruction, where marked
///
/// Ensures: no operation may contract, so each is printed with `.rn` and NVIDIA's assembler fuses nothing more.
/// Assumes: the source allows the fused result, as nvcc's default does. `__fmul_rn` and `-fmad=false` leave no such
/// flag.
void make_rounding_explicit(llvm::Module& module);

}  // namespace heddle::frontend
