// What the warps of a running cluster wait for, and whether they ever can go on. A block alone is a cluster of one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "abi/kernel_abi.h"

namespace heddle::cpu {

/// As on a GPU, a barrier counts whole warps. The first four methods are those of `abi::Worker`.
///
/// A warp that looks in vain, at a barrier or at an mbarrier, changes nothing. So if only that happens for long,
/// nothing else ever will. Requires: the scheduler gives each warp its turn between two looks of another.
class Waits {
 public:
  struct Warp {
    unsigned block;  ///< Its rank.
    unsigned index;
  };

  void start(unsigned blocks, unsigned warps);

  void arrive(Warp warp, uint32_t barrier, uint32_t threads, int32_t votes);
  int32_t pass(Warp warp);
  void leave(Warp warp);
  void await(Warp warp, int32_t mbarrier, bool is_first);
  void count_product(Warp warp);
  /// A warp is in a loop that may end without the cluster's help.
  void note_progress() { vain_looks_ = vain_in_turn_ = 0; }

  /// Whether it waits for a product of a warp that has left, or that the block does not have.
  bool lacks_group(Warp warp) const;

  /// Whether the block that is running should make way for another. If so, the count starts again for that one.
  bool ends_turn();
  bool is_deadlocked() const { return vain_looks_ > patience_; }

  /// Says what the warps wait for. `name` and `shared` give a block's name and its shared memory, by its rank.
  std::string describe(const std::function<std::string(unsigned)>& name,
                       const std::function<const std::byte*(unsigned)>& shared) const;

 private:
  static constexpr uint32_t kAtMbarrier = ~0U, kRunning = ~1U;

  struct WarpState {
    uint32_t at = kRunning;  ///< A barrier's number, or one of the two above.
    int32_t mbarrier = 0;
    int32_t answer = abi::kStillWaits;  ///< Of a named barrier.
    uint64_t products = 0;
    uint64_t cluster_arrivals = 0;
    uint64_t cluster_waits = 0;
  };
  struct Barrier {
    uint32_t arrivals = 0;
    uint32_t arrived = 0;  ///< A set of warps.
    uint32_t waiting = 0;  ///< Those of them that did not go on.
    uint32_t threads = 0;
    int32_t votes = 0;
  };
  struct Block {
    uint32_t live = 0;
    std::array<Barrier, abi::kNamedBarriers> barriers;
  };

  WarpState& state_of(Warp warp) { return warps_[warp.block * block_warps_ + warp.index]; }
  const WarpState& state_of(Warp warp) const { return warps_[warp.block * block_warps_ + warp.index]; }
  void release_if_complete(unsigned block, Barrier& barrier);
  void end_cluster_phase_if_complete();
  /// The warps of its warpgroup that have made fewer products.
  uint32_t laggards(Warp warp) const;
  std::string describe_wait(Warp warp, const std::byte* shared) const;

  std::vector<Block> blocks_;
  std::vector<WarpState> warps_;
  unsigned block_warps_ = 0;
  unsigned live_warps_ = 0;
  unsigned cluster_arrivals_ = 0;
  uint64_t cluster_phases_ = 0;
  uint64_t vain_looks_ = 0, vain_in_turn_ = 0, patience_ = 0;
};

}  // namespace heddle::cpu
