// The words of memory that streams write and wait for.
#pragma once

#include "backend/cpu/cpu_context.h"

namespace heddle::cpu {

/// A wait ends early if the context has a fault, since the work that would end it has been cancelled.
void run_value_step(CpuContext& context, const backend::ValueStep& step);

}  // namespace heddle::cpu
