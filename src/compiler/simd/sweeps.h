// Builds the entry point, which takes each region over all gangs of a batch of blocks.
#pragma once

#include "compiler/simd/addresses.h"
#include "compiler/simd/regions.h"

namespace heddle::compiler::simd {

struct SweepOptions {
  Layout layout;
  Frame frame;
  Isa isa;
  unsigned batch;
  bool convergent_barriers;  ///< All gangs of a batch are sure to meet the same barriers in the same order.
  unsigned grid_axis;        ///< See `Turn`.
};

struct EntryPoint {
  llvm::Function* function;  ///< An `abi::RunBlocks`.
  uint64_t scratch_bytes;
};

/// Consumes the gang's function.
///
/// Requires: `convergent_barriers` is true only if it is proved, since the last gang then chooses the next region for
/// all. Ensures: no gang passes a barrier before each gang of its block has come to one or left, and a polling gang
/// goes on only after the others have had a turn.
EntryPoint build_sweeps(Gang& gang, const Regions& regions, const SweepOptions& options);

}  // namespace heddle::compiler::simd
