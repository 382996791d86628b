// Where the lanes of an access go, as real pointers.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {

/// Lane `i` of segment `s` goes to `starts[s] + i * stride`, provided that `guard` holds.
struct StridedPlace {
  Values starts;
  int64_t stride;
  llvm::Value* guard;

  llvm::Value* at(LaneBuilder& builder, unsigned lane, unsigned segment) const;
};

/// Lane `i` goes to `base + index[i] * scale`. The indices are signed, and of 32 bits wherever that is possible.
struct IndexedPlace {
  llvm::Value* base;
  llvm::Value* index;
  int64_t scale;

  /// The pointer for one of the indices, or the pointers for all.
  llvm::Value* at(LaneBuilder& builder, llvm::Value* indices) const;
};

/// Nothing if the address is varying.
std::optional<StridedPlace> strided_place(GangValues& values, const ThreadAccess& access);
IndexedPlace indexed_place(GangValues& values, const ThreadAccess& access);
/// A place whose guard tests whether the active lanes' indices happen to be consecutive, as they nearly always are
/// after a clamp, a `%` or a stride given at run time.
std::optional<StridedPlace> guess_consecutive(GangValues& values, const ThreadAccess& access,
                                              const IndexedPlace& place);
/// Whether an address has nothing to do with varying data, so that `guess_consecutive` is worth its test.
bool may_be_consecutive(const Plan& plan, llvm::Value* address);
/// Whether an address comes from a counter that all lanes add to, or from a count of lanes, as a filter's does.
bool may_count_lanes(const Plan& plan, llvm::Value* address);

/// Whether a varying part of an address is multiplied, by at least `bytes` if by a shift, as the start of a row is.
bool is_scaled(const Plan& plan, llvm::Value* address, int64_t bytes);

/// The bytes from the address of one access to that of another, which differs from it by a constant.
int64_t distance_between(const ThreadAccess& first, const ThreadAccess& second);
/// If an access with a stride comes under a test such as `threadIdx.x < 4`, so that as a rule only a gang's first few
/// lanes make it, their number. Else 0, and also where a masked vector does as well.
unsigned leading_lanes(const Plan& plan, const ThreadAccess& access);

Memory memory_of(const ThreadAccess& access);

}  // namespace heddle::compiler::simd
