// Integer reductions over some lanes of a vector.
#pragma once

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/simd/lanes.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {

inline llvm::Value* reduce_lanes(LaneBuilder& b, Reduction reduction, llvm::Value* vector, llvm::Value* mask) {
  using namespace llvm::Intrinsic;
  constexpr ID kIntrinsics[] = {vector_reduce_add,  vector_reduce_smin, vector_reduce_smax, vector_reduce_umin,
                                vector_reduce_umax, vector_reduce_and,  vector_reduce_or,   vector_reduce_xor};
  llvm::Type* element = vector->getType()->getScalarType();
  if (llvm::Value* same = llvm::getSplatValue(vector); same && reduction == Reduction::Add)
    return b.CreateMul(same, b.CreateZExtOrTrunc(b.lane_count(mask), element));
  ID id = kIntrinsics[static_cast<int>(reduction)];
  return b.CreateUnaryIntrinsic(id, b.blend(mask, vector, b.splat(llvm::getReductionIdentity(id, element, {}))));
}

}  // namespace heddle::compiler::simd
