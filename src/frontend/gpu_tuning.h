// The last steps of optimization for a GPU. They slow a CPU down, so a program carries its PTX with and without them.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::frontend {

/// Changes no result. Unrolls loops of unknown length, so that a thread has several loads in flight, and undoes two of
/// LLVM's canonical forms:
///   zext nneg (i + 1)      sext (i + 1), so that the constant moves into the access's offset
///   count < 9, count += 1  count += 1, count < 10, so that the old count needs no register
///
/// Also sets LLVM's options for all code generation that follows in the process.
/// Requires: the flags on the sums show that neither form wraps. Lanes must still meet where they did, so SimplifyCFG
/// runs under the limits that device_code.cpp sets.
void tune_for_gpus(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace heddle::frontend
