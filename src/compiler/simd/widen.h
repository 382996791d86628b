// Turns one thread's function into one gang's.
#pragma once

#include "compiler/simd/addresses.h"
#include "compiler/simd/callees.h"
#include "compiler/simd/gang.h"
#include "compiler/simd/plan.h"
#include "compiler/simd/traversal.h"

namespace heddle::compiler::simd {

/// Makes a new function, with `GangArgument`s, that follows `plan`. Its branches are ordinary scalar ones, its masks
/// are ordinary integers, and its barriers are suspensions. Each of `callees` gets a function too.
///
/// Requires: `normalize`, and a plan that passes `check_lockstep`.
/// Ensures: an inactive lane has no effect. A block that touches memory never runs with an empty mask.
Gang widen(const Plan& plan, const Callees& callees, const Frame& frame, const Traversal& traversal, Isa isa);

}  // namespace heddle::compiler::simd
