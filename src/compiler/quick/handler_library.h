// The machine code of every handler that this process has compiled, and of the functions that handlers call.
// A program's kernels have most of them in common.
#pragma once

#include "compiler/link/link.h"
#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler::quick {

/// Ends each function's name with a hash of its body, so that a name means the same in any module.
/// Requires: the module has no variables, and no function that calls itself.
void name_by_contents(llvm::Module& module);

/// Compiles the functions of such a module that the library for `options.isa` lacks, and returns that library.
Result<const Definitions*> compile_new_functions(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler::quick
