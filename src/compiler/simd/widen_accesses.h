// Loads and stores.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// Picks the cheapest way for a gang to perform a load.
///   a[blockIdx.x]    one address            scalar access
///   a[base + lane]   consecutive addresses  vector access
///   a[lane].x        a short stride         vector accesses and a shuffle
///   a[index[lane]]   anything else          gather
///
/// Ensures: an inactive lane touches no global memory, so `if (i < n) a[i]` is safe at a page's end. It may touch
/// shared and local memory within a vector's length of an active lane.
/// `fields` is a result of `whole_record`.
void widen_load(GangValues& values, llvm::ArrayRef<ThreadAccess> fields);

/// The same for stores. Where lanes store to one address, the highest wins.
/// A masked store to shared or local memory may write its neighbours' bytes back as they were. That requires that one
/// worker runs the whole block, and switches gangs only at a suspension.
void widen_store(GangValues& values, llvm::ArrayRef<ThreadAccess> fields);

/// The loads or stores, from `first` on and by ascending address, that together cover each lane's element of an array
/// of small records, with nothing but loads between loads, and no access between stores. If there are none, just
/// `first`.
llvm::SmallVector<ThreadAccess, 4> whole_record(const Plan& plan, const ThreadAccess& first);

/// Whether an access with this address takes a few vector instructions, rather than work for each lane.
bool is_dense(LanePattern address, const ThreadAccess& access);

}  // namespace heddle::compiler::simd
