// The primitives by which some of a block's warps work together: barriers that the engine keeps, mbarriers and `wgmma`.
#pragma once

#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {

/// False if `primitive` is none of them. Requires: the gang is a warp.
bool widen_cooperation(GangValues& values, llvm::CallInst& call, Primitive primitive);

/// At the gang's end, tells the engine that no barrier is to wait for it.
void leave_barriers(GangValues& values);

}  // namespace heddle::compiler::simd
