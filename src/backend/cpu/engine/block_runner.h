// One host thread's part in a launch: runs blocks, serves their threads, and reports their faults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/cpu/engine/faults.h"
#include "backend/cpu/engine/grid_run.h"
#include "backend/cpu/engine/workspace.h"

namespace heddle::cpu {

class Cluster;

class BlockRunner : private abi::Worker {
 public:
  BlockRunner(GridRun& grid, const MachineCode& code, unsigned seat, bool spare);

  /// Runs the blocks of `taken`, and takes more until none is left. A spare takes only once.
  /// True if it has stopped so that tuned code can go on, with what it has left in `taken`.
  bool run(GridRun::Blocks& taken);

 private:
  friend class Cluster;

  bool find_memory();
  void begin(uint64_t block);
  void end();
  unsigned warps() const {
    return (launch->block[0] * launch->block[1] * launch->block[2] + abi::kWarpSize - 1) / abi::kWarpSize;
  }
  bool counts_warps() const {
    return code_.info->scheduler == abi::Scheduler::Coroutine || code_.info->waits_in_engine;
  }
  void run_blocks();
  uint64_t blocks_at_once() const;
  void run_range(uint64_t first, uint64_t count);
  void run_on_call_stack(uint64_t first, uint64_t count);
  void run_steps(uint64_t first, uint64_t count);
  void on_poll();
  void report(const Abandonment& why);
  void report_deep_recursion();
  std::string describe_access(std::optional<uintptr_t> host_address) const;

  // In cooperation.cpp.
  void offer_cooperation();
  void on_wait();
  /// Ends the kernel, as a GPU does at an illegal instruction.
  [[noreturn]] void reject(std::string misuse);
  std::string describe_deadlock() const;
  /// False if an arrival at this offset is to be dropped.
  bool reach_peer(int32_t offset);
  /// Fails the grid, and returns true, if an address that faulted is in the shared memory of another block.
  bool report_visit(uintptr_t host_address);

  // In bulk_services.cpp. A copy gives the bytes that it moved.
  struct Tile {
    std::byte* bytes;
    uint32_t offset;  ///< In the shared memory of the block that has it.
    uint32_t room;
  };
  Tile tile_at(uint64_t address) const;
  Result<uint32_t> copy_in_bulk(const abi::ServiceCall& call) const;
  Result<uint32_t> copy_through_map(const abi::ServiceCall& call) const;

  // In services.cpp. `serve` returns false after failing the grid.
  bool serve(abi::Service request, abi::ServiceCall& call);
  void report_violation(abi::Violation violation, uint32_t bytes);
  int print(const abi::ServiceCall& call);
  void fail_assertion(const abi::ServiceCall& call);
  void sleep(const abi::ServiceCall& call);
  std::array<uint32_t, 3> thread_index(const abi::ServiceCall& call) const;
  std::string describe_block() const;
  std::string describe_thread(const abi::ServiceCall& call) const;
  template <class T>
  const T* bytes_at(uint64_t address) const {
    return address ? reinterpret_cast<const T*>(address + launch->memory_offset) : nullptr;
  }

  GridRun& grid_;
  const MachineCode& code_;
  bool owner_;
  bool spare_;
  BorrowedWorkspace workspace_;
  FiberStacks stacks_;
  std::unique_ptr<BlockObserver> observer_;
  Waits* waits_ = &workspace_->waits;
  Cluster* cluster_ = nullptr;
  unsigned rank_ = 0;
  uint64_t block_ = 0;  ///< The first of those that are running.
  GridRun::Blocks taken_;
  bool wants_tuned_code_ = false;
  Tuner::Stay stay_;
  int64_t polls_ = 0;
  std::optional<std::pair<abi::Violation, uint32_t>> violation_;

  std::array<uint32_t, 3> sleeping_block_{};
  std::vector<uint64_t> sleep_by_thread_;
  uint64_t longest_sleep_ = 0;
};

}  // namespace heddle::cpu
