// Gives the usual path through a gang's code a straight copy of its own.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

/// Each access of a gang tests its own guard and mask, and then rejoins its slow paths. Here a run of such tests is
/// made first, and the work follows with no branch in it, under a mask that is known.
///
/// Requires: a cleaned-up entry point, whose branch weights mark the usual paths. A wrong weight costs only time.
/// Assumes nothing of the program. A test moves ahead only of instructions that it does not depend on, it stays behind
/// the tests that came before it, and it reads no memory that the run may have written. If one fails, nothing has
/// happened yet, and the original code runs from the start. Returns whether it made any copy.
bool straighten_traces(llvm::Function& entry);

}  // namespace heddle::compiler::simd
