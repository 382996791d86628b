// One operation on vectors.
#pragma once

#include "compiler/simd/lanes.h"

namespace heddle::compiler::simd {

/// Does to the vectors `operands` what `scalar` does to its own. No lane outside `mask` can make it trap.
/// Operations that LLVM would take apart lane by lane are rewritten with ones that the CPU has.
///
/// Requires: no active lane divides by zero or overflows a division, which lowering sees to, and rounding is to
/// nearest.
llvm::Value* emit_vector_arithmetic(LaneBuilder& builder, llvm::Instruction& scalar, const Values& operands,
                                    llvm::Value* mask);

}  // namespace heddle::compiler::simd
