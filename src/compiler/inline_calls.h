// Makes a kernel one function, as far as it can be.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Inlines every call, except of a recursive function and where the copies would make the caller huge.
///
/// Ensures: functions that are no longer called are gone, and the kernel's own `Primitive::Exit`s are returns.
/// Assumes nothing of the program: a callee's local arrays become the caller's, one set for each copy of its code.
void inline_calls(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
