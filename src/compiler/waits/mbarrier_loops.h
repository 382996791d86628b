// Loops that do nothing but wait for an mbarrier. Only the block's own cluster can end such a wait, so it needs no
// spare thread, and the engine can tell when it never will end.
#pragma once

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

/// Whether the loop has no effect, and its end depends on nothing that changes but the phases of fixed mbarriers. It
/// may count, read a clock and sleep, as libcu++'s does to back off, if that never makes it give up.
bool only_waits_for_mbarriers(const llvm::Cycle& loop);

/// Puts `Primitive::Await` ahead of each test, and takes out the sleeps, which PTX allows to take no time.
/// `has_looked` is an `i32` variable that is zero whenever the loop is entered.
void mark_mbarrier_tests(const llvm::Cycle& loop, llvm::AllocaInst* has_looked);

}  // namespace heddle::compiler
