// A *record* is a group of accesses such as `p[i].x, p[i].y, p[i].z`, which in each lane cover a run of memory.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// Moves each record whole, and sorts the fields in registers.
///
/// Requires: `fields` are those of an `AccessGroup` with no cover.
/// Ensures: only the bytes of active lanes' records are touched.
void widen_record(GangValues& values, llvm::ArrayRef<ThreadAccess> fields);

}  // namespace heddle::compiler::simd
