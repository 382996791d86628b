// `Primitive::DotBytes`, in the form that LLVM turns into a CPU's multiply-add of 16-bit pairs.
#pragma once

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler {

/// `a` and `b` stand for the first operands of `call`, as words or as vectors of words.
inline llvm::Value* emit_dot_bytes(llvm::IRBuilderBase& builder, const llvm::CallInst& call, llvm::Value* a,
                                   llvm::Value* b) {
  unsigned words = a->getType()->getPrimitiveSizeInBits() / 32;
  auto* halves = llvm::FixedVectorType::get(builder.getInt16Ty(), 2 * words);
  auto pair_sums = [&](bool of_high_bytes) {
    auto bytes = [&](llvm::Value* packed, bool is_signed) {
      llvm::Value* high = builder.CreateBitCast(packed, halves);
      if (!of_high_bytes) high = builder.CreateShl(high, 8);
      return builder.CreateSExt(is_signed ? builder.CreateAShr(high, 8) : builder.CreateLShr(high, 8),
                                halves->getWithNewBitWidth(32));
    };
    llvm::Value* left = bytes(a, constant_operand(call, 2));
    llvm::Value* products = builder.CreateMul(left, bytes(b, constant_operand(call, 3)));
    llvm::Value* even = builder.CreateShuffleVector(products, llvm::createStrideMask(0, 2, words));
    return builder.CreateAdd(even, builder.CreateShuffleVector(products, llvm::createStrideMask(1, 2, words)));
  };
  llvm::Value* low = pair_sums(false);
  return builder.CreateBitCast(builder.CreateAdd(low, pair_sums(true)), a->getType());
}

}  // namespace heddle::compiler
