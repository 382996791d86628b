// Tells the user's code from that of libraries, and finds the user's line behind an inlined instruction.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <string>

namespace heddle::frontend::check {

class Places {
 public:
  /// Heddle's headers, CCCL's, the system's, and the stubs that clang writes for kernels.
  bool is_library(const llvm::DILocalScope* scope);
  bool is_library(const llvm::Function& function) { return is_library(function.getSubprogram()); }
  bool is_library(const llvm::Instruction& instruction);

  /// The innermost of an instruction's inlined callers that is the user's, or null.
  const llvm::DILocation* user_place(const llvm::Instruction& instruction);

  static std::string absolute_path(const llvm::DIFile& file);

 private:
  llvm::DenseMap<const llvm::DIFile*, bool> library_files_;
};

}  // namespace heddle::frontend::check
