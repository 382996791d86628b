// A block's bulk copies and products, and the barriers at which they end or at which its warps wait for other blocks.
#pragma once

#include "check/memory_checker.h"

namespace heddle::check {

class Transfers {
 public:
  using Ranges = std::span<const cpu::BlockObserver::Range>;

  Transfers(const Accessor& by, Targets& targets, MemoryChecker& memory)
      : by_(by), targets_(targets), memory_(memory) {}

  void begin_block() { warps_.clear(); }

  /// An event names the site and the `mbarrier`, and the engine then tells of each thread's ranges.
  void announce(const abi::WarpEvent& event);
  void make(unsigned thread, Ranges read, Ranges written);
  /// Before a store that the warp's next asynchronous arrival completes.
  void begin_store(unsigned warp) { warp_at(warp).store = by_.order.grid.tick(); }

  void use_mbarrier(const abi::WarpEvent& event, const CheckSite& site);
  void use_cluster_barrier(const abi::WarpEvent& event, const CheckSite& site);
  /// A thread that waits at either, if there is one.
  std::optional<Waiter> waiter() const;

 private:
  struct Announcement {
    uint32_t site = UINT32_MAX;
    uint64_t mbarrier = 0;
  };
  struct Warp {
    std::array<Announcement, 32> announced;
    Stamp store = 0;
    std::optional<Waiter> waiter;
    const std::byte* awaited_word = nullptr;
  };

  Warp& warp_at(unsigned warp);
  /// What arrives when an operation of the warp is over.
  const Knowledge* completion(unsigned warp, Agent operation);

  const Accessor& by_;
  Targets& targets_;
  MemoryChecker& memory_;
  std::vector<Warp> warps_;
};

}  // namespace heddle::check
