// A kernel that has been compiled for one block shape and loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "abi/kernel_abi.h"
#include "backend/cpu/engine.h"

namespace heddle::cpu {

struct MachineCode {
  std::string name;  ///< As the user wrote it.
  const abi::KernelInfo* info = nullptr;
  void* entry = nullptr;  ///< An `abi::RunBlocks` or an `abi::RunThread`, as `info` says.
  uint32_t static_shared_bytes = 0;
  /// What a block took in the latest launch, or 0. It tells whether the next is worth waking workers for.
  mutable std::atomic<int64_t> block_nanoseconds = 0;
};

/// `run_grid` with the code given, so `grid.kernel` is not used.
Status run_machine_code(const MachineCode& code, const Grid& grid);

}  // namespace heddle::cpu
