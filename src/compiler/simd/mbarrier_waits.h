// Whether some lanes of a gang may wait for an mbarrier while the others stand still.
#pragma once

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// Whether the lanes that wait at block `other` may be needed to end the wait in block `position`. They are if they can
/// come to an mbarrier's update, or to a write that others may watch, before they need the rest of their warp.
///
/// Assumes: a wait does not need an arrival that the waiting lanes will themselves go on to make, with all the others.
/// If it does, the kernel is reported as deadlocked, and runs under `HEDDLE_CPU_SCHEDULER=coroutine`.
bool may_end_mbarrier_wait(const Plan& plan, unsigned position, unsigned other);

}  // namespace heddle::compiler::simd
