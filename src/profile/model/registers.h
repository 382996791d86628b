// How many registers a thread would have on a GPU. Only NVIDIA's assembler knows, so this is an estimate.
#pragma once

#include "ptx/module.h"

namespace heddle::profile {

/// Stays within what `__launch_bounds__` and `-maxrregcount` allow.
uint32_t estimate_registers(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace heddle::profile
