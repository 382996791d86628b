// Finds the loads or stores of a thread that a gang does best to make together, and the way to make them.
#pragma once

#include "compiler/simd/pieces.h"

namespace heddle::compiler::simd {

/// Loads move up to the first of their group, and stores down to the last.
struct AccessGroup {
  /// With a cover, in the program's order. Otherwise they are one access, or a record by ascending address.
  llvm::SmallVector<ThreadAccess, 4> fields;
  std::optional<Cover> cover;
};

/// The bytes from its address on that a lane has to itself, or shares whole, as far as can be told.
int64_t record_bytes(const Plan& plan, const ThreadAccess& first);

/// The group that starts with `first`, of accesses that are not `taken` yet.
///
/// Ensures: nothing but loads lies between its loads, and no access between its stores. The stores of a record do not
/// overlap in part with another lane's, so the order of lanes and of fields cannot be told.
AccessGroup find_group(const Plan& plan, Isa isa, const ThreadAccess& first,
                       const llvm::SmallPtrSetImpl<llvm::Instruction*>& taken);

/// The relaxed sums of floats that start with `first` and go to neighbouring fields, in order. No old value is used,
/// and no other access lies between them.
AccessGroup find_update_group(const Plan& plan, const ThreadAccess& first);

}  // namespace heddle::compiler::simd
