// Special registers, warp operations, barriers and services.
#pragma once

#include "compiler/simd/gang_values.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {

void widen_primitive(GangValues& values, llvm::CallInst& call, Primitive primitive);

/// The lanes of the gang that are threads of the block.
llvm::Value* existing_lanes(GangValues& values);

/// The gang's index in its block, which is its warp's if it is one.
llvm::Value* gang_index(GangValues& values);

}  // namespace heddle::compiler::simd
