// The coroutine scheduler: runs each thread of a block as a fiber. It can run any kernel.
#pragma once

#include <string_view>

#include "abi/kernel_abi.h"
#include "compiler/options.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

/// Turns the kernel into an `abi::RunThread` entry point, ready for code generation. `reason` goes into the result.
///
/// Requires: thread IR with its registers promoted and its polling loops marked.
/// Ensures: `kernel` is gone, and every function takes its `abi::Thread` as a first argument.
abi::KernelInfo schedule_coroutines(llvm::Function& kernel, const Options& options, std::string_view reason);

}  // namespace heddle::compiler
