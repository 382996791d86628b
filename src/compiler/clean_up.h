// LLVM's scalar optimisations, as far as they leave a thread's control flow as the program had it.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Turns the allocas of registers and call parameters into SSA values, and removes unreachable code.
void promote_registers(llvm::Module& module, const Options& options);

/// Removes the redundancy that lowering one instruction at a time leaves, in time linear in the kernel's size.
///
/// Ensures: no convergent call is duplicated or merged, no jump is threaded, no loop is unrolled, and a switch is
/// still a switch, so lanes reconverge where they would on a GPU. No load moves past a store or a barrier.
/// LLVM's passes know nothing of warps, so one that copies or merges blocks must not be added here.
void clean_up(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
