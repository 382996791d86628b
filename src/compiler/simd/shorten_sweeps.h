// Ends a sweep at its last thread with anything to do.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

/// One thread at a time, a step such as `if (threadIdx.x < 4)` would spend its time on the threads that skip it.
/// Requires a cleaned-up entry point, in which that step is `for (i = 0; i != n; i++) if (i < 4) ...`.
/// Ensures: a trip is dropped only if it has no effect, and no value of the loop is used after it.
void shorten_sweeps(llvm::Function& entry);

}  // namespace heddle::compiler::simd
