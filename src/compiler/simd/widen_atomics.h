// Atomic updates.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// Performs an `atomicrmw` or `cmpxchg` for the active lanes, with the results that taking them in order gives.
/// Shared memory needs no lock, and a gang that updates one address takes the lock once.
/// If no block waits for another, a worker may also combine its blocks' updates.
///
/// Requires: only the worker that runs a block can reach its shared memory. `DeferredUpdate` says what combining needs.
/// Ensures: floats are added one at a time, so each result is one that some order on a GPU gives.
///
/// Several `fields` are a group of `find_update_group`. Where they need no lock, a lane updates them all at once, which
/// relaxed atomics allow.
void widen_updates(GangValues& values, llvm::ArrayRef<ThreadAccess> fields);

}  // namespace heddle::compiler::simd
