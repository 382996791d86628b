// The blocks of a launch that no thread has taken yet.
//
// Programs launch kernel after kernel over the same arrays. So each worker has a *share* of the blocks, the same in
// each launch, and finds their memory in its own core's cache. When that is done it helps with the shares that follow.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace heddle::cpu {

/// Ensures: whoever starts from share 0 takes the lowest block that is left. So if blocks wait for earlier ones, that
/// thread always gets on.
class BlockShares {
 public:
  struct Blocks {
    uint64_t first = 0;
    uint64_t count = 0;
  };

  /// All in one share.
  explicit BlockShares(uint64_t blocks) { whole_.end = blocks; }
  BlockShares(const BlockShares&) = delete;

  /// Divides what is left into at most `count` shares of whole batches. Requires: no other thread has come yet.
  void divide(unsigned count, uint64_t batch) {
    uint64_t first = whole_.next, batches = (whole_.end - first + batch - 1) / batch;
    if (batches < 2) return;
    shares_ = parts_ = std::vector<Share>(std::min<uint64_t>(count, batches));
    uint64_t each = batches / parts_.size(), longer = batches % parts_.size();
    for (size_t index = 0; index < parts_.size(); ++index) {
      parts_[index].next.store(first, std::memory_order_relaxed);
      first = parts_[index].end = std::min(whole_.end, first + (each + (index < longer)) * batch);
    }
  }

  size_t count() const { return shares_.size(); }

  uint64_t left() const {
    uint64_t total = 0;
    for (const Share& share : shares_) total += share.end - share.next.load(std::memory_order_relaxed);
    return total;
  }

  /// Takes up to `wanted(left)` blocks of the first share from `home` on that has any left.
  template <class Wanted>
  Blocks take(unsigned home, Wanted wanted) {
    for (size_t step = 0; step < shares_.size(); ++step) {
      Share& share = shares_[(home + step) % shares_.size()];
      for (uint64_t first = share.next.load(std::memory_order_relaxed); first < share.end;) {
        uint64_t count = std::min(share.end - first, wanted(share.end - first));
        if (share.next.compare_exchange_weak(first, first + count, std::memory_order_relaxed)) return {first, count};
      }
    }
    return {};
  }

 private:
  struct alignas(64) Share {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 0;
  };

  Share whole_;
  std::vector<Share> parts_;
  std::span<Share> shares_{&whole_, 1};
};

}  // namespace heddle::cpu
