// Whether one access of a grid happens before another, under any schedule.
//
// Blocks take turns, and one clock ticks at each turn and each synchronisation, so an access's time also tells its
// block. Barriers and warp operations order accesses by comparing times. Fences and atomics pass *knowledge* on: a
// fence makes a fact ("all that this warp, and its block up to the last barrier, has done"), a later atomic or volatile
// write leaves it at an address, and a read of that address acquires it.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "check/shadow.h"

namespace heddle::check {

/// A set of facts, as a graph that shares its parts: a lock that passes through n blocks costs O(n), not O(n²).
struct Knowledge {
  static constexpr unsigned kNoFact = ~0U;

  Stamp time = 0;  ///< No fact in it is later.
  const Knowledge *left = nullptr, *right = nullptr;
  unsigned warp = kNoFact;
  uint64_t block = 0;
  Stamp barrier_time = 0;
};

class GridOrder {
 public:
  explicit GridOrder(Stamp& clock) : clock(clock), start(clock += kTick) {}

  /// Gives the turn's first time.
  Stamp begin_turn(uint64_t block);
  void end_turn() { turns_.back().end = clock += kTick; }
  /// None for an access of another grid.
  std::optional<uint64_t> block_of(Stamp access) const;

  const Knowledge* add(const Knowledge& knowledge) { return &graph_.emplace_back(knowledge); }
  const Knowledge* join(const Knowledge* a, const Knowledge* b);

  Stamp& clock;
  const Stamp start;
  std::unordered_map<uint64_t, const Knowledge*> released;  ///< By address, at the device's scope.

 private:
  struct BlockTurn {
    Stamp begin, end;
    uint64_t block;
  };

  std::vector<BlockTurn> turns_;
  std::deque<Knowledge> graph_;
};

/// What a warp or a block has acquired. The graph is searched from its newest facts, and only as far as questions need.
class Acquired {
 public:
  void add(const Knowledge* knowledge, GridOrder& grid);
  bool covers(Stamp access, uint64_t block);
  const Knowledge* all() const { return all_; }

 private:
  void discover(const Knowledge* knowledge);

  const Knowledge* all_ = nullptr;
  std::unordered_set<const Knowledge*> seen_;
  std::priority_queue<std::pair<Stamp, const Knowledge*>> unread_;
  std::unordered_map<uint64_t, Stamp> known_until_;  ///< By block and warp.
};

class BlockOrder {
 public:
  explicit BlockOrder(GridOrder& grid) : grid_(grid) {}

  void begin_block(uint64_t index);
  void begin_turn() { turn_start = grid_.begin_turn(block_); }

  void pass_barrier();
  void synchronize_warp(unsigned warp) { warps_[warp].synchronized_at = grid_.clock += kTick; }
  void synchronize_lanes(unsigned warp, uint32_t lanes);
  void arrive_at_named_barrier(unsigned warp, unsigned number);
  void pass_named_barrier(unsigned warp, unsigned number);

  void fence(unsigned warp, bool is_block_scoped);
  /// Whether a warp's atomic writes can leave anything.
  bool has_fenced(unsigned warp) const { return has_knowledge_ && (warps_[warp].for_block || published_); }
  void release(unsigned warp, uint64_t address, bool is_block_scoped);
  void acquire(unsigned warp, uint64_t address, bool is_block_scoped);

  /// `block` made the earlier access, and `thread` of this block is about to make one.
  bool is_before(Stamp earlier, uint64_t block, unsigned thread);

  Stamp turn_start = 0;    ///< Accesses from this time on are this block's.
  Stamp barrier_time = 0;  ///< This block's accesses before it come before all that follow.

 private:
  using LaneTimes = std::array<Stamp, 32>;

  struct Warp {
    Stamp synchronized_at = 0;
    /// For each lane, until when it has synchronised with each other lane. Lanes that met last share one.
    std::array<std::shared_ptr<LaneTimes>, 32> lanes;
    Acquired acquired;
    const Knowledge *for_block = nullptr, *for_device = nullptr;  ///< As of its last fence of each scope.
  };

  const Knowledge* make_fact(unsigned warp);

  GridOrder& grid_;
  uint64_t block_ = 0;
  std::array<Warp, 32> warps_;
  bool has_knowledge_ = false;
  Acquired acquired_;                     ///< By any warp, before the last barrier.
  const Knowledge* published_ = nullptr;  ///< The device-wide fences before the last barrier, which any warp releases.
  std::unordered_map<uint64_t, const Knowledge*> released_;
  std::array<const Knowledge*, 16> named_barriers_{};
};

}  // namespace heddle::check
