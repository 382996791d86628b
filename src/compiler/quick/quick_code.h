// The quick tier of a kernel that the SIMD scheduler has taken: its entry point as a table of steps, which small
// handlers run one after another.
//
// Optimising and generating code take nearly all of a kernel's time to compile, and more than linear time. Here LLVM
// compiles only a handler for each kind of instruction, and a process keeps those for its later kernels. A step works
// on a whole gang, which spreads the cost of going from one to the next.
//
// Ensures: the instructions of the entry point are executed as they stand. The scheduler has by now settled all that a
// kernel can observe, such as which lanes run together, so the tuned code of the same IR behaves alike.
#pragma once

#include <string>

#include "compiler/options.h"
#include "support/status.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// A shared object that exports the module's `abi::KernelInfo` and an `abi::QuickProgram`. Spoils the module.
Result<std::string> make_quick_code(llvm::Module& module, const Options& options, uint64_t tuning_microseconds);

/// Replaces the entry point by the `abi::Resume` that `options.resume` names, which is then tuned as usual.
/// Fails if the module is not the one that the quick code was made from.
Status make_resumption(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
