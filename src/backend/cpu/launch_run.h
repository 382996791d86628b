// Runs a launch, and then whatever its threads launched.
#pragma once

#include "backend/cpu/cpu_context.h"

namespace heddle::cpu {

/// A failure is a kernel's fault, with its `cudaError_t` and a line that names the kernel.
Status run_launch(CpuContext& context, const backend::Launch& launch, CommandObserver* observer);

}  // namespace heddle::cpu
