// What one warp's memory instruction costs on a GPU. docs/profiling.md states the rules and how they were measured.
#pragma once

#include <cstdint>

namespace heddle::profile {

inline constexpr unsigned kLanes = 32;
inline constexpr unsigned kSectorBytes = 32;
inline constexpr unsigned kBanks = 32;
inline constexpr unsigned kBankBytes = 4;

enum class Memory : uint8_t { Global, Shared, Local, Constant, Generic };

enum class Operation : uint8_t { Load, Store, Atomic, CompareAndSwap, LoadMatrix };

/// A memory instruction of the GPU.
struct RequestType {
  Memory memory = Memory::Global;
  Operation operation = Operation::Load;
  uint8_t bytes = 4;  ///< For each lane: 1, 2, 4, 8 or 16.

  bool is_atomic() const { return operation == Operation::Atomic || operation == Operation::CompareAndSwap; }
};

struct RequestCost {
  uint8_t units = 0;       ///< Sectors of global memory, wavefronts of shared memory, addresses of constant memory.
  uint8_t ideal = 0;       ///< The units that the best layout of the same data would take.
  uint8_t collisions = 0;  ///< Lanes whose address a lower lane has too.
};

/// The lanes of `mask` that are the first to have their value of `address >> shift`.
uint32_t first_users(uint32_t mask, const uint64_t* addresses, unsigned shift);

/// Moving every address by a multiple of `kSectorBytes` does not change the result. `mask` is not 0.
RequestCost cost_of(RequestType type, uint32_t mask, const uint64_t addresses[kLanes]);

}  // namespace heddle::profile
