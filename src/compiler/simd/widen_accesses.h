// Loads and stores.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

inline constexpr int64_t kMostFields = 4;  ///< As in CUDA's vector types.

/// Picks the cheapest way for a gang to perform a load or a store that is in no group (access_groups.h).
///   a[blockIdx.x]    one address            scalar access
///   a[base + lane]   consecutive addresses  vector access
///   a[lane].x        a short stride         vector accesses and a shuffle
///   a[index[lane]]   anything else          gather or scatter
///
/// Ensures: an inactive lane touches no global memory, so `if (i < n) a[i]` is safe at a page's end. It may touch
/// shared and local memory within a vector's length of an active lane. Where lanes store to one address, the highest
/// wins.
/// A masked store to shared or local memory may write its neighbours' bytes back as they were. That requires that one
/// worker runs the whole block, and switches gangs only at a suspension.
void widen_access(GangValues& values, const ThreadAccess& access);

/// The elements from one lane to the next, if a few; -1 for a reversed array; else 0.
int64_t short_stride(int64_t stride, const ThreadAccess& access);

/// Whether an access with this address takes a few vector instructions, rather than work for each lane.
bool is_dense(LanePattern address, const ThreadAccess& access);

}  // namespace heddle::compiler::simd
