// One launch: hands out its blocks to the threads that join, and keeps its first fault.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "backend/cpu/engine/atomics_turn.h"
#include "backend/cpu/engine/block_shares.h"
#include "backend/cpu/engine/machine_code.h"
#include "backend/cpu/engine/worker_pool.h"

namespace heddle::cpu {

class GridRun final : public Job {
 public:
  /// Clusters, if their blocks run together.
  using Blocks = BlockShares::Blocks;

  GridRun(const MachineCode& code, const Grid& grid);
  Status run();

  const Grid& grid() const { return grid_; }
  const abi::Launch& launch() const { return launch_; }
  /// A cluster's blocks, or one if the kernel gives them nothing to do with each other.
  unsigned blocks_run_together() const {
    return code_.info->spans_cluster ? grid_.cluster[0] * grid_.cluster[1] * grid_.cluster[2] : 1;
  }

  /// Consecutive blocks for the calling thread; none if all are taken or the grid has failed.
  Blocks take_blocks(bool owner);

  /// Whether the owner's next blocks may do without locks. If so, it says afterwards how many that saved.
  bool is_alone() const { return turn_.is_alone(); }
  void count_saved_locks(uint64_t locks) { locks_saved_ += locks; }

  /// Called now and then by a block that is polling. If no block has started for long, starts one on a spare thread.
  void ensure_progress(int64_t now);
  /// Whether more threads are at work than there are workers.
  bool crowded() const { return spares_.load(std::memory_order_relaxed) > 0; }

  /// Stops the grid, with the message "kernel `name` " + `what` unless it has failed already. True if it had not.
  bool fail(int code, const std::string& what);
  bool fail(Fault fault, const std::string& what) { return fail(static_cast<int>(fault), what); }
  bool failed() const { return failed_.load(std::memory_order_relaxed); }

 private:
  void work(unsigned seat, bool spare) override;
  bool wants_to_be_alone() const;
  bool needs_help() const;
  void share();
  bool add_spare();

  const MachineCode& code_;
  const Grid& grid_;
  abi::Launch launch_;
  uint64_t blocks_;
  unsigned workers_;
  uint64_t batch_;

  // The owner's alone.
  AtomicsTurn turn_;
  uint64_t locks_saved_ = 0;
  int64_t started_at_ = 0;
  uint64_t owner_blocks_ = 0;
  bool shared_ = false;

  std::atomic<bool> failed_ = false;
  Status status_;
  std::atomic<unsigned> spares_ = 0;
  BlockShares untaken_{blocks_};
  std::atomic<uint64_t> left_at_stall_ = 0;
  std::atomic<int64_t> stalled_since_ = 0;
  /// As the driver gives it to a cooperative grid: its own size, and then the counter of the grid's barrier.
  uint32_t workspace_[4] = {sizeof workspace_};
};

}  // namespace heddle::cpu
