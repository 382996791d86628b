// The host code that hands device code to the runtime as a program starts.
//
// A whole-program object registers an image of its own. A relocatable one has no image yet: it calls
// `__heddle_register_<identifier>`, which the device link defines, with the function that registers its symbols.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/translate.h"

namespace heddle::frontend {

/// Replaces clang's registration with one that runs before the program's own constructors, and sends each host use of a
/// `__managed__` variable through a pointer that the runtime sets. `identifier` is empty unless the code is
/// relocatable.
Status prepare_host_module(Translation& translation, const std::string& identifier);

/// Completes a whole-program module, or the module of a device link.
void embed_image(llvm::Module& module, std::string_view image);

/// Adds bytes to an ELF section that no program loads.
void embed_in_section(llvm::Module& module, std::string_view section, std::string_view bytes);

/// Defines, in an empty module, the functions that these relocatable objects call. It then needs an image.
void define_linked_registration(llvm::Module& module, const std::vector<std::string>& identifiers);

}  // namespace heddle::frontend
