// Runs the blocks of a cluster together on one host thread, each as a fiber. So a block's shared memory still needs no
// locks, and either scheduler's code, quick or tuned, runs unchanged.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace heddle::cpu {

class BlockRunner;

class Cluster {
 public:
  /// `first` runs the block of rank 0, and lends the others its shared memory and its `Waits`.
  explicit Cluster(BlockRunner& first);
  ~Cluster();

  /// False after failing the grid.
  bool find_memory();
  /// Runs the cluster with this linear index to its end, or abandons the kernel.
  void run(uint64_t index);
  /// Called by the block that is running: goes on with the next that has not ended.
  void switch_block();

  bool is_live(unsigned rank) const { return live_ >> rank & 1; }
  /// Whether no block has slept or polled since.
  bool has_just_exited(unsigned rank) const { return (live_at_last_delay_ & ~live_) >> rank & 1; }
  void note_delay() { live_at_last_delay_ = live_; }

  BlockRunner& block(unsigned rank) const;
  BlockRunner& running() const { return block(running_); }

 private:
  [[noreturn]] void run_block();
  uint64_t block_index(uint64_t cluster, unsigned rank) const;
  void set_access(unsigned rank, bool is_allowed) const;

  BlockRunner& first_;
  std::vector<std::unique_ptr<BlockRunner>> peers_;
  std::vector<void*> stacks_;  ///< Saved by `heddle_switch_stack`, by rank.
  void* worker_stack_ = nullptr;
  unsigned running_ = 0;
  uint32_t live_ = 0, live_at_last_delay_ = 0;
  uint32_t closed_ = 0;  ///< Blocks whose shared memory faults.
  uint64_t clusters_run_ = 0;
};

}  // namespace heddle::cpu
