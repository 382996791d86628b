// Accesses such as `keys[i ^ distance]`, of sorting networks and butterflies: a register's lanes go to one aligned run
// of memory, in another order.
#pragma once

#include "compiler/simd/places.h"

namespace heddle::compiler::simd {

/// Whether the address is a consecutive index with some bits flipped, so that a `SwizzledPlace` is worth its test.
bool may_be_swizzled(const Plan& plan, const ThreadAccess& access, Isa isa);

/// The gang is cut into *parts* of one register each. If `guard` holds, lane `i` of a part goes to element `i ^ k` of
/// the run at its start, for some `k`.
///
/// Assumes nothing: `guard` compares the index of every active lane, and `may_be_swizzled` is only a guess.
class SwizzledPlace {
 public:
  SwizzledPlace(LaneBuilder& builder, const IndexedPlace& place, const ThreadAccess& access, llvm::Value* mask);

  /// Turns a part from the order of lanes into that of memory, or back.
  llvm::Value* swizzle(unsigned part, llvm::Value* elements) const;
  llvm::Value* mask(unsigned part) const;
  /// The elements that active lanes go to.
  llvm::Value* predicate(unsigned part) const;

  const unsigned lanes;
  Values starts;
  llvm::Value* guard;

 private:
  LaneBuilder& b_;
  llvm::Value* mask_;
  Values orders_;
};

}  // namespace heddle::compiler::simd
