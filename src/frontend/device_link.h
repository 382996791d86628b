// Separate compilation: the records of driver/relocatable_code.h, and linking them into one PTX module.
#pragma once

#include <string>

#include "frontend/clang_flags.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::frontend {

/// A prepared device module as a record for the relocatable section.
std::string make_relocatable_record(const llvm::Module& module, const std::string& identifier, uint32_t image_flags);

/// Links the device code in these objects and archives, and returns an object file that holds it as one image.
///
/// Code that another device link among the files has already taken is left out. As in a host link, an archive's member
/// that only repeats earlier definitions does no harm.
Result<std::string> link_device_code(const Arguments& files, Options options, llvm::LLVMContext& context);

}  // namespace heddle::frontend
