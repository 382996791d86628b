// Virtual memory on a CPU device: physical memory is a file in memory, and a mapping is one of the process's.
#pragma once

#include "backend/cpu/cpu_context.h"
#include "backend/virtual_memory.h"

namespace heddle::cpu {

std::unique_ptr<backend::VirtualMemory> create_virtual_memory(DeviceShare& device);

}  // namespace heddle::cpu
