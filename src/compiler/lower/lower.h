// Lowers PTX to thread IR (compiler/thread_ir.h).
#pragma once

#include <memory>

#include "compiler/options.h"
#include "ptx/module.h"
#include "support/status.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

inline constexpr char kKernelFunction[] = "kernel";

/// Lowers the kernel that `options.kernel` names, as the function `kernel`, and the functions that it can reach.
///
/// Requires: `module` comes from `ptx::parse`.
/// Ensures: the result is unoptimised, with registers in allocas, and has no target or data layout.
/// Malformed or unsupported code that the kernel can reach is refused with its line and the instruction's name.
Result<std::unique_ptr<llvm::Module>> lower_kernel(const ptx::Module& module, const Options& options,
                                                   llvm::LLVMContext& context);

}  // namespace heddle::compiler
