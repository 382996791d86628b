// The two passes over a CUDA file, put together.
//
//   source ─ device pass ─ translate ─ prepare ─ link library, optimize ─ PTX (or, with -rdc, bitcode) ─┐
//          └ host pass ─── translate ─ registration ─ optimize ──────────────────────────────── embed ─ object
//
// There is a device pass for each target.
#pragma once

#include <string>

#include "frontend/child_process.h"

namespace llvm {
class LLVMContext;
}

namespace heddle::frontend {

/// Only the device passes, with the bytes of `for_each_target`. `output` is the name that a dependency file gives its
/// target.
PassOutput compile_ptx(const Options& options, const std::string& source, const std::string& output);

/// Both passes, side by side. Each diagnostic appears once.
PassOutput compile_object(const Options& options, const std::string& source, const std::string& output);

/// A context whose errors, such as those in inline assembly, go to `output` and make it fail. It is never freed.
llvm::LLVMContext& create_context(PassOutput& output);

/// Makes `output` hold `bytes`, or their error.
void finish_with(PassOutput& output, Result<std::string> bytes);

}  // namespace heddle::frontend
