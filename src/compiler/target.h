// From scheduled IR to machine code, for any supported CPU from any other.
#pragma once

#include <memory>
#include <string>

#include "compiler/options.h"
#include "support/status.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

enum class Effort {
  Full,
  None,      ///< For a debugger, and for the quick code of the coroutine scheduler.
  Handlers,  ///< For many small functions of vectors, each in a section of its own so that it can be linked alone.
};

/// The least CPU that has the instructions of `options`, so that a cached kernel runs on every machine that asks for
/// them.
Result<std::unique_ptr<llvm::TargetMachine>> create_target(const Options& options, Effort effort);

/// A position-independent object file, or its assembly text.
std::string generate_code(llvm::Module& module, llvm::TargetMachine& target, bool assembly);

}  // namespace heddle::compiler
