// The atomic addition of floats in global memory, which on a GPU flushes subnormal operands and results to zero.
// In shared memory it keeps them, and so does the addition of doubles.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler {

/// A subnormal is under half a unit in the last place of a sum this large, so flushing it would change nothing.
inline constexpr float kLeastUnaffectedSum = 0x1p-100F;

/// Whether an instruction of thread IR is such an addition.
bool flushes_subnormals(const llvm::Instruction& instruction);

/// Also for vectors.
llvm::Value* flushed_sum(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b);

// These two add blocks, so the builder must be at the end of one that has no terminator yet.
llvm::Value* flushing_sum(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b);
/// Gives the old value, which is not flushed.
llvm::Value* emit_flushing_add(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Value* operand,
                               llvm::AtomicOrdering ordering);

/// Erases `update`.
void replace_by_flushing_add(llvm::AtomicRMWInst& update);

}  // namespace heddle::compiler
