// Compiles and runs a kernel with no other process and no cache.
#pragma once

#include "ptx/module.h"
#include "runner.h"

namespace heddle::fuzz {

/// Runs `kernel`, a function of `module`, on `grid`, whose `kernel` is not set.
Status run_in_process(const ptx::Module& module, const ptx::Function& kernel, const Variant& variant,
                      const cpu::Grid& grid);

}  // namespace heddle::fuzz
