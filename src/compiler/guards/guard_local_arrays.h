// On a GPU a wild index into a local array harms only its own thread, or faults. On a CPU the neighbours of the array
// are other threads' frames, return addresses and the host's memory.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Tests each access that may leave the local variable that its address was computed from.
///
/// Ensures: one that is far outside faults. A store that is a little outside goes to spare bytes of the thread's own.
/// An address that went through memory, or through a call that was not inlined, is not followed.
void guard_local_arrays(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
