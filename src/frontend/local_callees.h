#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::frontend {

/// Inlines far larger functions than LLVM would, as nvcc does, if they are handed a local variable. The call would keep
/// that in memory, and with a closure also each variable that it refers to.
void inline_callees_of_locals(llvm::PassBuilder& builder);

}  // namespace heddle::frontend
