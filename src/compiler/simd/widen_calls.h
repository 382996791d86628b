// The gang's form of each of the `Callees`, and the calls to it.
#pragma once

#include "compiler/simd/callees.h"
#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {

bool is_gang_callee(const llvm::Function& function);

/// What a callee takes after the `GangArgument`s. Its own arguments follow, as scalars where they are uniform.
enum class CalleeArgument : unsigned { Mask = static_cast<unsigned>(GangArgument::Count), LevelsLeft, First };

/// It returns a struct with a vector for each result.
llvm::Function* declare_gang_callee(llvm::Function& original, const Callee& callee);

/// Tests the stack, makes room for frames and results, and gives the mask.
llvm::Value* enter_callee(GangValues& values);
void leave_callee(GangValues& values);

void widen_argument(GangValues& values, llvm::CallInst& argument);
void widen_result(GangValues& values, llvm::CallInst& result);

/// Also defines the `extractvalue`s of the call. Requires: `declare_gang_callee`, and `split_call_results`.
void widen_thread_call(GangValues& values, llvm::CallInst& call);

}  // namespace heddle::compiler::simd
