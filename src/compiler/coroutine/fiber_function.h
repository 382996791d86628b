// Rewrites one function of thread IR to run on a fiber.
#pragma once

#include "compiler/coroutine/place_stops.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

/// Replaces primitives by reads of the `abi::Thread` and by requests to the engine, and addresses by pointers.
///
/// Requires: the function's first argument is the thread.
void rewrite_for_fiber(llvm::Function& function, const Stops& stops, bool is_kernel);

}  // namespace heddle::compiler
