// Whether one access of a grid happens before another, under any schedule.
//
// Blocks take turns, and one clock ticks at each turn and each synchronisation, so an access's time also tells its
// block. Barriers and warp operations order accesses by comparing times. All else passes knowledge on (knowledge.h): a
// fence makes a fact ("all that this warp, and its block up to the last barrier, has done"), a later atomic or volatile
// write leaves it at an address, and a read of that address whose value matters takes it.
//
// What a relaxed read takes is *unfenced* until the reader's next fence. What a lock passes on holds only between its
// critical sections, since they could have come in the other order:
//
//     block 0                      block 1
//     *x = 1;                      lock(); *total += 2; unlock();
//     lock(); *total += 1; ...     y = *x;          a race, though block 0 had the lock first
//
// It holds for the rest too once the holder decides something by what it reads, as `if (++*count == blocks)` does.
#pragma once

#include <array>
#include <optional>

#include "check/knowledge.h"

namespace heddle::check {

/// What has been left at an address.
struct Released {
  const Knowledge *signals = nullptr, *sections = nullptr;  ///< The second by those who held it as a lock.
};

class GridOrder {
 public:
  explicit GridOrder(Stamp& clock) : clock(clock), start(tick()) {}

  Stamp tick() { return clock += kTick; }
  /// Gives the turn's first time.
  Stamp begin_turn(uint64_t block) { return turns_.emplace_back(BlockTurn{tick(), INT64_MAX, block}).begin; }
  void end_turn() { turns_.back().end = tick(); }
  /// None for an access of another grid.
  std::optional<uint64_t> block_of(Stamp access) const;

  Stamp& clock;
  const Stamp start;
  KnowledgeGraph graph;
  std::unordered_map<uint64_t, Released> released;  ///< By address, at the device's scope.
  /// Some may race with an atomic access: they are volatile, or of a block's scope and in global memory.
  bool has_odd_updates = false;

 private:
  struct BlockTurn {
    Stamp begin, end;
    uint64_t block;
  };

  std::vector<BlockTurn> turns_;
};

enum class Order : uint8_t {
  Before,
  IfReaderFenced,  ///< But for a fence after the read of a flag.
  IfLockFenced,    ///< But for a fence after the taking of a lock, on either side.
  ByLuck,          ///< Only because the threads had a lock in this order.
  Concurrent,
};

/// How an atomic or volatile access takes part in synchronisation.
struct Signal {
  bool is_block_scoped = false, is_relaxed = false, takes_lock = false, frees_lock = false;
};

class BlockOrder {
 public:
  explicit BlockOrder(GridOrder& grid) : grid(grid) {}

  void begin_block(uint64_t index);
  void begin_turn() { turn_start = grid.begin_turn(block); }

  void pass_barrier();
  void synchronize_warp(unsigned warp) { warps_[warp].synchronized_at = grid.tick(); }
  void synchronize_lanes(unsigned warp, uint32_t lanes);
  void arrive_at_named_barrier(unsigned warp, unsigned number);
  void pass_named_barrier(unsigned warp, unsigned number) { learn(warp, named_barriers_[number % 16]); }

  /// All that the warp has done and learnt.
  const Knowledge* make_fact(unsigned warp);
  void learn(unsigned warp, const Knowledge* knowledge);
  /// None of the other warps' accesses from this time on comes before the warp's next.
  Stamp latest_heard(unsigned warp) const { return std::max(barrier_time, warps_[warp].learnt_at); }
  bool has_knowledge() const { return has_knowledge_; }

  void fence(unsigned warp, bool is_block_scoped);
  void release(unsigned warp, uint64_t address, Signal signal);
  void acquire(unsigned warp, uint64_t address, Signal signal);
  Holding holding(unsigned warp) const { return warps_[warp].holding; }
  /// The holder of a lock has read something that decides what it does next.
  void decide(unsigned warp);

  /// `by` made the earlier access, and `thread` of this block is about to make one.
  Order order_of(Stamp earlier, uint64_t by, unsigned thread);
  /// Whether the warp is sure that what an agent did at that time is over.
  bool knows(unsigned warp, Stamp access, Agent agent, Agent other = Agent::None);

  GridOrder& grid;
  uint64_t block = 0;
  Stamp start = 0;
  Stamp turn_start = 0;    ///< Accesses from this time on are this block's.
  Stamp barrier_time = 0;  ///< This block's accesses before it come before all that follow.

 private:
  using LaneTimes = std::array<Stamp, 32>;

  struct Learnt {
    Acquired sure, unfenced, through_lock;
    /// The parts of the last two that came from within the block, and so need only its fence.
    const Knowledge *unfenced_nearby = nullptr, *through_lock_nearby = nullptr;

    void clear();
    void forget_lock();
  };

  struct Warp {
    Stamp synchronized_at = 0, learnt_at = 0;
    Holding holding = Holding::Nothing;
    unsigned locks = 0;  ///< Those that it took itself. After a barrier, it also holds those of the other warps.
    const Knowledge *for_block = nullptr, *for_device = nullptr;  ///< As of its last fence of each scope.
    /// For each lane, until when it has synchronised with each other lane. Lanes that met last share one.
    std::array<std::shared_ptr<LaneTimes>, 32> lanes;
    Learnt learnt;
  };

  void share_at_barrier();
  void free_lock(unsigned warp);

  bool has_knowledge_ = false;
  std::array<Warp, 32> warps_;
  Learnt common_;                         ///< By any warp, before the last barrier.
  const Knowledge* published_ = nullptr;  ///< The device-wide fences before the last barrier, which any warp releases.
  std::unordered_map<uint64_t, Released> released_;
  std::array<const Knowledge*, 16> named_barriers_{};
};

}  // namespace heddle::check
