// Tells a wait for another block, made lane by lane, from a wait for another lane.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// In a decoupled look-back, such as CUB's radix sort has, each lane keeps to its own column of a table:
///   while ((sum = table[earlier_block * 256 + threadIdx.x]) == 0) {}
///   table[blockIdx.x * 256 + threadIdx.x] = sum + count;
/// No lane's store can then end another lane's wait.
///
/// If the polling `loop` only reads such a column of global memory, which the kernel writes with volatile or atomic
/// stores, returns the writes that it is not waiting for: those, and plain stores. Otherwise returns none.
///
/// Assumes: a table that is published with volatile or atomic stores is not also published with plain ones, and the
/// warp that is waited for does not itself wait for another column of this one.
llvm::SmallPtrSet<const llvm::Instruction*, 8> writes_that_cannot_release(const Plan& plan, const llvm::Loop& loop);

}  // namespace heddle::compiler::simd
