// An estimate of how many vectors a kernel keeps at once.
#pragma once

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// The most 32-bit words of varying values that a thread has live at one point. If the kernel has loops, only points
/// in innermost loops count, and only values that those loops use.
unsigned varying_words_in_use(const Plan& plan);

}  // namespace heddle::compiler::simd
