// Finds the loops in which a thread may be waiting for another.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Puts `Primitive::Poll` on the back edges of each loop that seems not to end unless another thread runs. Any other
/// loop whose end depends on what other threads write gets a `Primitive::Pause` every few hundred trips.
///   while (atomicCAS(lock, 0, 1)) {}                                polls
///   while (*flag == 0) {}                                           polls
///   while (!mbarrier_try_wait(full, parity)) {}                     awaits (mbarrier_loops.h)
///   while ((job = atomicAdd(next, 1)) < jobs) ...                   pauses
///   while (atomicCAS(&table[slot++], 0, key)) {}                    pauses
///   do old = atomicCAS(p, was = old, f(old)); while (old != was);   neither: a failure is another's success
///
/// Ensures: a wait for another warp, block or stream, or for the host, lets them run, recognised or not. So does a wait
/// for another lane, under the coroutine scheduler. Only a poll sends a kernel there, so a needless one is costly.
/// Assumes: a loop that counts, or has a barrier, does not wait by plain loads alone, which a compiler may hoist.
void mark_polling_loops(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
