#pragma once

#include <string>

#include "ptx/module.h"
#include "support/status.h"

namespace heddle {

/// Lowers a kernel, and fails the running test if LLVM's verifier finds fault with the result.
Status lower_and_verify(const ptx::Module& module, const std::string& kernel);

}  // namespace heddle
