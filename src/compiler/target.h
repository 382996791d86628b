// From scheduled IR to a shared object, for any supported CPU from any other.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "compiler/options.h"
#include "support/status.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

/// The least CPU that has `options.isa`, so that a cached kernel runs on every machine that asks for that ISA.
Result<std::unique_ptr<llvm::TargetMachine>> create_target(const Options& options);

/// A position-independent object file, or its assembly text.
std::string generate_code(llvm::Module& module, llvm::TargetMachine& target, bool assembly);

/// Calls into libm and libgcc are left for the loader to resolve.
Result<std::string> link_shared_object(std::string_view object);

}  // namespace heddle::compiler
