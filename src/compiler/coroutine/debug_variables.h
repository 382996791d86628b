// Lets a debugger print `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

/// Declares them as local variables of `function`, if it has line information.
///
/// Requires: the function's first argument is its `abi::Thread`.
void add_debug_variables(llvm::Function& function);

}  // namespace heddle::compiler
