// PTX names are ASCII, and C++'s need not be.
#pragma once

#include <string>
#include <string_view>

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Each other byte becomes one letter or digit, so that a mangled name's lengths stay right.
std::string ptx_name(std::string_view symbol);

void use_ptx_names(llvm::Module& device_module);

}  // namespace heddle::frontend
