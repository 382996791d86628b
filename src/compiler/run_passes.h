// Runs passes of LLVM's on one function.
#pragma once

#include <string>

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

/// `pipeline` is written as for `opt -passes`.
void run_passes(llvm::Function& function, const std::string& pipeline, llvm::TargetMachine* target = nullptr);

}  // namespace heddle::compiler
