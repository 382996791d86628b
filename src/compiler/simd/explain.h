// Tells the profiler how a kernel runs on this CPU.
#pragma once

#include <string>

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// Makes each access remember its source line, which `normalize` would drop.
void keep_lines_of_accesses(llvm::Function& kernel);

/// Lines of text. A kernel that lockstep cannot run has only `coroutine REASON` instead.
///   simd LANES
///   gather LINE FILE      also `scatter`; with `?` after the word if a test at run time may find it consecutive
std::string explain(const Plan& plan, Isa isa);

}  // namespace heddle::compiler::simd
