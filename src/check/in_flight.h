// When a block's asynchronous accesses are over.
//
// The engine makes each at once, but a GPU may make it at any time until the program has waited for it. Such an access
// therefore comes before another only by way of a wait: for its group, by the thread that started it, or for a phase of
// an `mbarrier` that it was to complete.
#pragma once

#include "abi/check_abi.h"
#include "check/happens_before.h"
#include "check/sites.h"

namespace heddle::check {

/// The groups of one kind of one warp. Each lane has its own, though they nearly always keep in step.
class Groups {
 public:
  void commit(uint32_t lanes, Stamp now) { commits_.push_back({now, lanes}); }
  void await(uint32_t lanes, uint64_t groups_left, Stamp now);
  /// The time of the first wait that covers an access.
  std::optional<Stamp> end_of(Stamp access) const;

 private:
  struct Commit {
    Stamp time;
    uint32_t lanes;
  };
  struct Wait {
    Stamp time, covers_until;
    uint32_t lanes;
  };

  std::vector<Commit> commits_;
  std::vector<Wait> waits_;
};

class InFlight {
 public:
  explicit InFlight(BlockOrder& order) : order_(order) {}

  void begin_block() { warps_.clear(); }
  void commit(unsigned warp, uint32_t lanes, abi::Completion kind);
  void await(unsigned warp, uint32_t lanes, abi::Completion kind, uint64_t groups_left, bool only_reads);

  /// After the accesses of a warp's part of a `wgmma`.
  void add_product(unsigned warp, const CheckSite& site);
  /// Null if the warp has waited for its product of that number, from 1.
  const CheckSite* unawaited_product(unsigned warp, uint64_t number);
  void add_proxy_fence(unsigned warp);
  /// Whether one of this block's proxy fences lies between a write by block `by` and a thread of `reader`.
  bool has_proxy_fence(Stamp write, uint64_t by, BlockOrder& reader, unsigned thread) const;

  /// Whether an asynchronous access by block `by` is over for a thread of this one.
  bool is_over(Stamp access, uint64_t by, abi::Completion kind, bool writes, unsigned thread);
  /// Whether it is so for the whole block, by a wait before the last barrier.
  bool is_over_for_all(Stamp access, abi::Completion kind);

 private:
  struct Product {
    Stamp end;
    const CheckSite* site;
  };
  struct ProxyFence {
    Stamp time, latest_heard;
  };
  struct Warp {
    Groups copies, bulk_reads, bulk_writes;
    std::vector<Product> products;
    std::vector<size_t> product_groups;  ///< How many products there were at each commit.
    size_t awaited_products = 0;
    std::vector<ProxyFence> proxy_fences;
  };

  void await_products(unsigned warp, uint64_t groups_left);
  Warp& warp_at(unsigned warp);
  std::optional<Stamp> end_of(Stamp access, abi::Completion kind, bool writes);

  BlockOrder& order_;
  std::vector<Warp> warps_;
};

/// The phases of the `mbarrier`s that some blocks share. An arrival releases, and a wait that succeeds acquires what
/// arrived in all phases that have ended.
class Phases {
 public:
  explicit Phases(KnowledgeGraph& graph) : graph_(graph) {}

  void clear() {
    if (!barriers_.empty()) barriers_.clear();
  }
  /// Each gets the place of the barrier's word.
  void start(const std::byte* word) { barriers_.erase(word); }
  void arrive(const std::byte* word, const Knowledge* knowledge);
  const Knowledge* ended(const std::byte* word) { return catch_up(word).ended; }

 private:
  struct Barrier {
    bool parity = false;
    const Knowledge *current = nullptr, *ended = nullptr;
  };

  Barrier& catch_up(const std::byte* word);

  KnowledgeGraph& graph_;
  std::unordered_map<const std::byte*, Barrier> barriers_;
};

}  // namespace heddle::check
