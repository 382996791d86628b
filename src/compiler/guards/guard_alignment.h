// A GPU faults on an access whose address is no multiple of its size, and a CPU does not.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Adds the tests that end a kernel at such an access, as few as it can and outside loops where it can.
///
/// Requires: each access's `align` is what a GPU demands of it.
/// Ensures: a thread faults if and only if it would go on to make a misaligned access. It may fault sooner, but not
/// ahead of a `printf`, an assertion or a call. In a kernel that the checker follows, which reports such accesses and
/// goes on, only local memory is tested. No `align` is left above its access's size.
void guard_alignment(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
