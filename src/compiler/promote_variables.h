// What `mem2reg` does, in time that does not grow with the square of a kernel's size.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

/// Turns the allocas that are only loaded and stored whole into SSA values, if the function is large. For each variable
/// LLVM's passes walk all the blocks that its stores dominate; this walks only those in which it is alive.
/// A small function is left for `mem2reg` or `sroa`, one of which must follow.
void promote_variables_if_large(llvm::Function& function);

}  // namespace heddle::compiler
