// PTX's line table names only the innermost line of inlined code, which may be deep in a library.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Gives code that was inlined from Heddle's, CCCL's or the system's headers the line of the user's that called it.
void move_to_user_lines(llvm::Module& module);

}  // namespace heddle::frontend
