// Turns `.file` and `.loc` into LLVM's line tables.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugLoc.h>

#include <map>

#include "compiler/lower/source_variables.h"

namespace heddle::compiler::lower {

/// Adds nothing to a module whose PTX names no source file.
class SourceLines {
 public:
  SourceLines(const ptx::Module& source, llvm::Module& module, bool wants_variables);

  /// Returns the location of the function's prologue.
  llvm::DebugLoc begin_function(const ptx::Function& source, llvm::Function& function);
  llvm::DebugLoc location(ptx::SourcePosition position);
  SourceVariables& variables() { return variables_; }
  void finish() { builder_.finalize(); }

 private:
  llvm::DIBuilder builder_;
  SourceVariables variables_;
  std::map<uint32_t, llvm::DIFile*> files_;
  llvm::DISubprogram* function_ = nullptr;
};

}  // namespace heddle::compiler::lower
