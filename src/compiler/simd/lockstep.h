// What a kernel needs of its gangs, and whether lockstep can give it.
#pragma once

#include "compiler/simd/plan.h"
#include "support/status.h"

namespace heddle::compiler::simd {

/// Whether warps wait for anything but the whole block, so that the engine must keep the barriers.
bool needs_engine_to_wait(llvm::Function& kernel);

/// Whether the kernel could tell a gang from a warp: it has warp operations, volatile accesses or `printf`.
bool needs_whole_warps(llvm::Function& kernel);

/// Fails, saying why, if running lanes could need something from lanes of their gang that the plan keeps waiting.
/// That is a part in a warp operation or a barrier, a write that a barrier orders, or a write that a poll waits for.
///
/// Assumes: a loop that only pauses is not waiting for a lane of its own gang.
Status check_lockstep(const Plan& plan);

/// Whether every thread of a batch of blocks is sure to meet the same barriers and yields in the same order.
bool barriers_are_convergent(const BlockOrder& order, PatternContext context);

}  // namespace heddle::compiler::simd
