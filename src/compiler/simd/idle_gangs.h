// A step such as `if (threadIdx.x < 8) ...` has work for a block's first gang alone, and its sweep can end there.
#pragma once

#include "compiler/simd/regions.h"

namespace heddle::compiler::simd {

/// Of the `gangs` of a 1-D block, how many a sweep of `region` must visit. That is at least one, unless `gangs` is 0.
///
/// Ensures: each later gang is proved, by its index alone, to leave the region with no effect.
unsigned count_busy_gangs(const Gang& gang, const Region& region, unsigned gangs);

}  // namespace heddle::compiler::simd
