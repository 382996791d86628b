// Runs passes of LLVM's, for the front end and the kernel compiler.
#pragma once

#include <string>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

/// `pipeline` is written as for `opt -passes`. As there, functions marked `optnone` are skipped.
void run_passes(llvm::Function& function, const std::string& pipeline, llvm::TargetMachine* target = nullptr);
void run_passes(llvm::Module& module, const std::string& pipeline, llvm::TargetMachine* target = nullptr);

}  // namespace heddle::compiler
