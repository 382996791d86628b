// What a kernel needs of its gangs, and whether lockstep can give it.
#pragma once

#include "compiler/simd/plan.h"
#include "support/status.h"

namespace heddle::compiler::simd {

/// Whether the kernel could tell a gang from a warp: it has warp operations, volatile accesses or `printf`.
bool needs_whole_warps(llvm::Function& kernel);

/// Fails, saying why, if running lanes could need something from lanes of their gang that the plan keeps waiting.
Status check_lockstep(const Plan& plan);

/// Whether every thread of a batch of blocks is sure to meet the same barriers and yields in the same order.
bool barriers_are_convergent(const BlockOrder& order, PatternContext context);

}  // namespace heddle::compiler::simd
