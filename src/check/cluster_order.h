// What the blocks of a cluster share: their barrier, their `mbarrier`s, and the lifetimes of their shared memory.
// A block alone is a cluster of one.
//
// The engine keeps all that memory until the cluster ends, but on a GPU a block's lasts only while the block runs. So a
// *visit* to another block's needs both ends in order: the visitor must have heard from that block before, and that
// block must hear of the visit before it exits. A block must likewise hear of the end of its own bulk copies.
#pragma once

#include <map>

#include "check/grid_checker.h"
#include "check/in_flight.h"

namespace heddle::check {

class ClusterOrder {
 public:
  ClusterOrder(Grid& grid, GridOrder& order) : phases(order.graph), grid_(grid), order_(order) {}

  /// In the order of their ranks.
  void add(BlockOrder& order, InFlight& in_flight) { members_.push_back({order, in_flight}); }
  unsigned size() const { return members_.size(); }

  /// Before the first block begins, and after all have ended.
  void begin();
  void end();
  Stamp start() const { return start_; }

  void arrive(unsigned rank, unsigned warp, uint32_t lanes);
  void wait(unsigned rank, unsigned warp, uint32_t lanes);

  /// An access to another block's shared memory, or an asynchronous one to the block's own.
  void visit(unsigned rank, const FaultyAccess& access, const Object& object);
  /// Whether an asynchronous read by a thread of block `rank` is sure to see an ordinary write by block `by`.
  bool has_proxy_fence(Stamp write, uint64_t by, unsigned rank, unsigned thread) const;

  Phases phases;

 private:
  struct Member {
    BlockOrder& order;
    InFlight& in_flight;
    std::vector<uint32_t> arrivals;  ///< By thread.
  };
  struct Meeting {
    const Knowledge* knowledge = nullptr;
    bool is_over = false;
  };
  struct Visit {
    Stamp stamp;
    uint64_t address;
    const Object* object;
  };

  bool ends_in_time(const CheckSite& site, unsigned rank, const Visit& visit) const;
  unsigned warps() const { return (grid_.block_threads() + 31) / 32; }

  Grid& grid_;
  GridOrder& order_;
  std::vector<Member> members_;
  Stamp start_ = 0;
  std::vector<Meeting> meetings_;
  /// The latest of each site, visiting rank, warp and visited rank.
  std::map<std::tuple<const CheckSite*, unsigned, unsigned, unsigned>, Visit> visits_;
};

}  // namespace heddle::check
