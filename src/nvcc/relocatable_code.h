// Which of a link's inputs need a device link.
#pragma once

#include "nvcc/options.h"

namespace heddle::nvcc {

/// The object files and static libraries among a link's inputs, which are files and `-l` flags.
Arguments static_inputs(const Arguments& linker_inputs, const Arguments& library_directories);

/// Those of them that name a section of image/relocatable.h.
Arguments find_relocatable_code(const Arguments& linker_inputs, const Arguments& library_directories);

}  // namespace heddle::nvcc
