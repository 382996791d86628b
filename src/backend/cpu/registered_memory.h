// The host's own memory, once `cudaHostRegister` has offered it to kernels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::cpu {

/// Gives the address by which kernels reach the memory. That is `host` itself wherever the address space allows.
/// Requires that no registered range overlaps this one.
uint64_t register_host_memory(uint64_t host, size_t bytes);
void unregister_host_memory(uint64_t host);

/// For the handler of memory faults: whether the access will succeed if it is made again.
bool repair_registered_access(uintptr_t address);

}  // namespace heddle::cpu
