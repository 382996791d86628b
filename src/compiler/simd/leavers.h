// Threads that write something and return while the rest of their warp goes on to a barrier.
#pragma once

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// Whether the block at `position` has a barrier or a `__syncwarp` while other lanes wait to write memory and leave.
/// The barrier waits for them to leave, so the lanes that pass it must see those writes, and would not.
bool strands_leavers(const Plan& plan, unsigned position);

/// Where that happens, gives each way out its own copy of the code that follows, for `BlockOrder` to put first.
///
/// Requires: `normalize`, whose promises still hold afterwards.
/// Ensures: each block that is returned has one predecessor, and leads only to blocks that it dominates. Code in which
/// a warp must be whole is not copied, nor is very much code, so `check_lockstep` must still look for stranded lanes.
Leavers separate_leavers(llvm::Function& kernel, std::array<uint32_t, 3> block);

}  // namespace heddle::compiler::simd
