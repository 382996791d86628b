// One pass of clang over a CUDA file: from source to unoptimized LLVM IR.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/clang_instance.h"
#include "frontend/dialect/lessons.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::frontend {

/// A module, with what only the syntax tree knew of its symbols.
struct Translation {
  std::unique_ptr<llvm::Module> module;  ///< Null after an error.
  std::vector<std::string> managed;      ///< The `__managed__` variables, defined or not.
  std::vector<std::string> constant;     ///< The variables that the source marks `__constant__`.
  std::vector<std::string> other_side;   ///< What the module refers to though only the other side has it.
};

/// Parses nvcc's dialect. Faults go to the compiler's diagnostics, and may add to `lessons`. The first `skipped`
/// bytes of the file are precompiled.
Translation translate(clang::CompilerInstance& compiler, const Options& options, llvm::LLVMContext& context,
                      Lessons& lessons, unsigned skipped);

}  // namespace heddle::frontend
