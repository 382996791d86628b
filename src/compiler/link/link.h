// Makes a kernel's object a shared object, which the system's loader, gdb, perf and valgrind all understand.
// Starting a linker for that would take longer than compiling most kernels does.
#pragma once

#include <string>
#include <unordered_map>

#include "compiler/link/object_code.h"
#include "support/status.h"

namespace heddle::compiler {

struct Definition {
  const ObjectCode* object;
  const ObjectCode::Symbol* symbol;
};

/// Symbols of other objects, by name.
using Definitions = std::unordered_map<std::string, Definition>;

/// Takes all of `main`, and the sections of `library` that it reaches. What is still undefined must be a function, such
/// as one of libm or libgcc, and is left for the loader to find.
///
/// Requires: position-independent code with no thread-local variables, constructors or exceptions.
Result<std::string> link_shared_object(const ObjectCode& main, const Definitions& library = {});

}  // namespace heddle::compiler
