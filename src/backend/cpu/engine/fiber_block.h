// The run-time half of the coroutine scheduler: runs a block as one fiber for each thread.
#pragma once

#include <array>
#include <vector>

#include "abi/coroutine_abi.h"
#include "backend/cpu/engine/warp.h"

namespace heddle::cpu {

/// How the stacks of a block's threads lie in `Worker::scratch`. Its warps' `abi::Product`s follow them.
struct FiberStacks {
  /// `frame_bytes` is the kernel's `KernelInfo::scratch_bytes`, and `stack_bytes` is `cudaLimitStackSize`.
  FiberStacks(size_t frame_bytes, size_t stack_bytes);
  size_t scratch_bytes(size_t threads) const {
    return stride * threads + (threads + abi::kWarpSize - 1) / abi::kWarpSize * sizeof(abi::Product);
  }

  size_t reserve;  ///< Kept below `Thread::stack_limit`, for the frame that crosses it and for library calls.
  size_t stride;
};

/// The `blockIdx` of the block with this linear index.
inline std::array<uint32_t, 3> block_index(const abi::Launch& launch, uint64_t block) {
  uint64_t row = block / launch.grid[0];
  return {uint32_t(block % launch.grid[0]), uint32_t(row % launch.grid[1]), uint32_t(row / launch.grid[1])};
}

class FiberBlock {
 public:
  /// Runs the block with linear index `block` to its end, or abandons the kernel.
  void run(abi::Worker& worker, abi::RunThread entry, const FiberStacks& stacks, uint64_t block);

 private:
  void start_warp(unsigned warp, abi::Worker& worker, abi::RunThread entry, const FiberStacks& stacks);
  void run_warp(unsigned warp);
  void release_warps();

  abi::Worker* worker_ = nullptr;
  abi::Block block_{};
  std::vector<abi::Thread> threads_;
  std::array<Warp, abi::kMaxBlockThreads / abi::kWarpSize> warps_;
  bool polls_memory_ = false;
  // Sets of warps.
  uint32_t live_ = 0;
  uint32_t ready_ = 0;
  uint32_t at_barrier_ = 0;
};

}  // namespace heddle::cpu
