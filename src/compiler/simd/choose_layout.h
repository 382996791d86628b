// Picks the layout in which a kernel is likely to run fastest.
#pragma once

#include <memory>

#include "compiler/simd/addresses.h"
#include "compiler/simd/callees.h"
#include "compiler/simd/plan.h"
#include "support/status.h"

namespace heddle::compiler::simd {

/// Plans the kernel for each layout that suits it, and keeps the one with the lowest estimated cost for each thread.
/// Fails, saying why, if lockstep is right in none of them.
///
/// Assumes: only a kernel that `needs_whole_warps` depends on which threads run together.
Result<std::unique_ptr<Plan>> plan_best_layout(const BlockOrder& order, Callees& callees, const Frame& frame,
                                               const Options& options);

/// The lowest estimated cost for each thread among those layouts, in about cycles, whether or not lockstep is right.
double estimate_cost(const BlockOrder& order, const Options& options);

}  // namespace heddle::compiler::simd
