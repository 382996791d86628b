// From clang's IR for the device to PTX.
#pragma once

#include <string>

#include "frontend/translate.h"

namespace heddle::frontend {

/// Writes into one file's module all that its flags and its syntax tree decide, so that it can be linked with modules
/// built under other flags. A use of host code becomes a failed assertion that names it.
Status prepare_device_module(Translation& translation, const Options& options);

enum class Externals : uint8_t {
  Refused,  ///< The module is the whole program: only kernels stay visible, and an undefined symbol is an error.
  Allowed,  ///< The PTX is for a later link.
};

enum class Texts : uint8_t {
  One,
  AlsoForGpus,  ///< Then a NUL and `image::Code::gpu_text`, unless the code is for a debugger or a tool.
};

/// Links what the module needs of the device library, optimizes it and prints it.
Result<std::string> compile_to_ptx(llvm::Module& module, const Options& options, Externals externals, Texts texts);

}  // namespace heddle::frontend
