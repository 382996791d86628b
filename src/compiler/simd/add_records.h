// Sums of floats that need no lock and whose old values are unused, a lane at a time.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// Each active lane adds its `terms` to neighbouring fields, the first of which is that of `first`.
///
/// Ensures: memory ends as if the lanes had gone in order, with subnormals flushed where a GPU flushes them.
void add_records(GangValues& values, const ThreadAccess& first, const Values& terms);

}  // namespace heddle::compiler::simd
