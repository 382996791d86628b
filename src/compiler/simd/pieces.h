// Accesses whose lanes lie at known distances from each other, as a few short vectors of memory and a shuffle.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/lane_offsets.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// The pieces of memory that hold what each lane takes in each of some accesses, the *fields*.
struct Cover {
  struct Piece {
    unsigned leader;
    int64_t start;  ///< In bytes from the leader's address in the first field.
  };

  LaneOffsets offsets;
  unsigned length = 0;  ///< The elements of a piece.
  llvm::SmallVector<Piece> pieces;
  /// For each lane of each field in turn, its element among those of all pieces.
  llvm::SmallVector<int, abi::kWarpSize> places;
  double cost = 0;  ///< In instructions, for one field.
};

/// The cheapest cover, if it beats an access by each lane.
///
/// Requires: the fields are all loads or all stores, of one size, at constant distances from each other.
/// Ensures: no two lanes of a class store to one place. A piece of global memory starts and ends with an element that
/// some lane takes, and has no others if it is stored.
std::optional<Cover> find_cover(const Plan& plan, Isa isa, llvm::ArrayRef<ThreadAccess> fields);

/// Assumes nothing of the program: offsets that are not proved are tested, with a gather or scatter behind.
void widen_in_pieces(GangValues& values, llvm::ArrayRef<ThreadAccess> fields, const Cover& cover);

}  // namespace heddle::compiler::simd
