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
///   while (atomicCAS(&pool[i], 0, 1)) i = next[i];      ...  atomicExch(&pool[i], 0);
///   while (!mail[i]) i = (i + 1) % n;                   ...  mail[j] = 1;
///   while (i < n) i += done[i];                         ...  done[j] = 1;
bool goes_round_for_release(llvm::Instruction& read, const llvm::Cycle& loop);

/// A plain load of one place is mostly kept in its loop by aliasing alone. It may be of a flag if the kernel writes
/// that place elsewhere, or writes its array with an atomic or a volatile store. In doubt, any write to the array will
/// do.
///   while (__ldcg(flag) == 0) tries++;  ...  atomicExch(flag, 1);
bool may_be_a_flag(llvm::Instruction& load, const llvm::Cycle& loop, bool in_doubt);

}  // namespace heddle::compiler
