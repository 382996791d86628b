// Waits that look like work from inside their loop, and are given away by the write elsewhere that ends them.
#pragma once

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

/// A fetch-add is mostly a ticket. It is a lock if it is tested for being the first, and the kernel sets it back:
///   while (atomicAdd(lock, 1) != 0) {}  ...  atomicExch(lock, 0);
bool is_lock_by_addition(llvm::AtomicRMWInst& update, const llvm::Cycle& loop);

/// A read whose address moves is mostly a search. It is a wait if it goes round an array in which the kernel frees
/// places, or posts messages:
///   while (atomicCAS(&pool[i], 0, 1)) i = (i + 1) % n;  ...  atomicExch(&pool[i], 0);
///   while (!mail[i]) i = (i + 1) % n;                   ...  mail[j] = 1;
bool goes_round_for_release(llvm::Instruction& read, const llvm::Cycle& loop);

}  // namespace heddle::compiler
