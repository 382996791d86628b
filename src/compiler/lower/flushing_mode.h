// `--use_fast_math` puts `.ftz` on all arithmetic, and flushing a product by hand takes about ten instructions. x86 has
// a mode that flushes operands and results exactly as a GPU does, but it applies to everything that a thread computes.
#pragma once

#include "compiler/lower/frame.h"
#include "ptx/instructions.h"

namespace heddle::compiler::lower {

/// Whether an instruction is one whose `.ftz` the mode takes over.
bool is_flushed_by_mode(const ptx::Form& form);

/// Whether the kernel has such instructions, and none whose result the mode could change, such as a sum of doubles.
bool suits_flushing_mode(const Program& program);

}  // namespace heddle::compiler::lower
