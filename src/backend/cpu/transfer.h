// Copies and fills. Large ones use every worker.
#pragma once

#include "backend/cpu/cpu_context.h"

namespace heddle::cpu {

void run_copy(const backend::Copy& copy);
void run_fill(const backend::Fill& fill);

/// Reads the source now, into memory that the copy then owns.
Status stage_source(backend::Copy& copy, DeviceShare& device);

}  // namespace heddle::cpu
