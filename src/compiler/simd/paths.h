// What a thread may do next, from some block on.
#pragma once

#include "compiler/simd/block_order.h"

namespace heddle::compiler::simd {

using InstructionTest = llvm::function_ref<bool(llvm::Instruction&)>;

/// On each path from the start of block `from`, the first instruction that passes `test`. A path ends at block `limit`.
llvm::SmallVector<llvm::Instruction*> first_on_each_path(const BlockOrder& order, unsigned from, unsigned limit,
                                                         InstructionTest test);

/// Whether a thread at block `from` can do something `wanted` before it does something that is a `stop`.
bool reaches(const BlockOrder& order, unsigned from, InstructionTest wanted, InstructionTest stop = nullptr);

/// A warp operation that waits for lanes other than those already running with it.
bool waits_for_members(llvm::Instruction& instruction);
/// A tensor-core product, which PTX has a whole warp make together.
bool is_product(llvm::Instruction& instruction);
/// Either of those, or a barrier.
bool waits_for_others(llvm::Instruction& instruction);
/// A write that another thread could see.
bool writes_memory(llvm::Instruction& instruction);

}  // namespace heddle::compiler::simd
