// What `--check` adds to a program. abi/check_abi.h says what the runtime is told.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "support/status.h"

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Marks a device module, so that the mark survives a device link.
void mark_as_checked(llvm::Module& module);
bool is_checked(const llvm::Module& module);

/// Links the device library, puts an event at each access and synchronisation, and embeds the table of their sites.
/// The module is not yet optimized: that would merge objects, and delete or invent accesses.
Status instrument_device_code(llvm::Module& module, llvm::function_ref<Status()> link_library);

/// Runs `optimize`, and then tells the runtime of each call out of the program and each access to CUDA's memory.
void instrument_host_code(llvm::Module& module, llvm::function_ref<void()> optimize);

}  // namespace heddle::frontend
