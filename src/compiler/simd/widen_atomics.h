// Atomic updates.
#pragma once

#include "compiler/simd/access.h"
#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {

/// Performs an `atomicrmw` or `cmpxchg` for the active lanes, with the results that taking them in order gives.
/// Shared memory needs no lock, and a gang that updates one address takes the lock once.
/// `may_defer` says that no block of this kernel waits for another, so that a worker may combine its blocks' updates.
void widen_update(GangValues& values, const Access& update, bool may_defer);

}  // namespace heddle::compiler::simd
