// Finds the loops in which a thread may be waiting for another.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Puts `Primitive::Poll` on the back edges of each loop that may not end unless another thread runs.
///   while (atomicCAS(lock, 0, 1)) {}                       polls
///   while (*flag == 0) {}                                  polls
///   do old = atomicCAS(p, was = old, f(old)); while (old != was);   ends alone: a failure is another's success
///   while ((job = atomicAdd(next, 1)) < jobs) ...          ends alone
///   while (atomicCAS(&table[slot++], 0, key)) {}           ends alone: it never looks twice at one place
///
/// A missed loop can hang a kernel, and a needless mark can cost it the SIMD scheduler.
void mark_polling_loops(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
