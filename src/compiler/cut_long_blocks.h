// Keeps code generation about linear in a kernel's size.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Cuts very long basic blocks into pieces, since LLVM's instruction scheduling and register allocation take time
/// quadratic in a block's length. No piece is short, so the code is hardly worse.
///
/// Requires: no pass follows that would join them. Ensures: the same instructions, in the same order.
void cut_long_blocks(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
