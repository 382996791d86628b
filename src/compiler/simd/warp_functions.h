// Calls to warp functions (compiler/warp_function.h), which pass their vectors through memory.
#pragma once

#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {

/// Ensures: the result of each call is used only by `extractvalue`s that directly follow it, once dead code is removed.
void split_call_results(llvm::Function& kernel);

/// Also defines the `extractvalue`s of the call.
/// Requires: the callee has the form that warp_function.h describes, and all 32 lanes are active, as PTX demands.
void widen_warp_call(GangValues& values, llvm::CallInst& call);

}  // namespace heddle::compiler::simd
