// `Primitive::OddFma`, by the AVX-512 instructions that name their own rounding.
#pragma once

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::compiler {

/// The operands and the result are the bits of floats, as words or as vectors of words.
///
/// The results of rounding down and up are equal or neighbours, so if they differ one is odd. An exact zero is the
/// one that is rounded up, which has the sign that rounding to nearest gives.
inline llvm::Value* emit_odd_fma(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands) {
  constexpr unsigned kRegisterLanes = 16, kDown = 9, kUp = 10;
  llvm::Type* type = operands[0]->getType();
  unsigned lanes = type->getPrimitiveSizeInBits() / 32, used = std::min(lanes, kRegisterLanes);
  auto rounded = [&](unsigned direction) {
    llvm::SmallVector<llvm::Value*> registers;
    for (unsigned first = 0; first < lanes; first += kRegisterLanes) {
      llvm::SmallVector<llvm::Value*> arguments;
      for (llvm::Value* operand : operands)
        arguments.push_back(builder.CreateShuffleVector(
            builder.CreateBitCast(operand, llvm::FixedVectorType::get(builder.getFloatTy(), lanes)),
            llvm::createSequentialMask(first, used, kRegisterLanes - used)));
      arguments.push_back(builder.getInt32(direction));
      llvm::Value* result = builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vfmadd_ps_512, arguments);
      registers.push_back(builder.CreateShuffleVector(result, llvm::createSequentialMask(0, used, 0)));
    }
    return builder.CreateBitCast(registers.size() == 1 ? registers[0] : concatenateVectors(builder, registers), type);
  };
  llvm::Value *down = rounded(kDown), *up = rounded(kUp);
  return builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(down, 1)), down, up);
}

}  // namespace heddle::compiler
