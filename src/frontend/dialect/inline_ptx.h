// What nvcc's `asm` statements have and clang's lack: `%laneid` for `%%laneid`, and the "C" constraint, whose operand
// is a constant string that becomes part of the text.
#pragma once

#include "frontend/dialect/token_editor.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::frontend {

/// A rule for the editor, whose next token is `asm`.
size_t rewrite_inline_ptx(TokenEditor& editor);

/// Finishes the "C" operands in generated code. Returns a function in which one is no constant string, or null.
const llvm::Function* paste_text_operands(llvm::Module& module);

}  // namespace heddle::frontend
