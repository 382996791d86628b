// One warp of the coroutine scheduler: decides which lanes run next, and performs their collectives.
#pragma once

#include <cstdint>

#include "abi/coroutine_abi.h"
#include "backend/cpu/engine/bits.h"

namespace heddle::cpu {

class Warp {
 public:
  /// `lanes` are `count` fibers that have not run yet.
  void start(abi::Worker& worker, abi::Block& block, abi::Thread* lanes, uint32_t count);

  /// Runs until each lane has exited, is waiting for others, or has been once round a polling loop.
  void run();

  bool exited() const { return live_ == 0; }
  bool polling() const { return polling_ != 0; }
  /// Whether a lane polls for anything but an mbarrier.
  bool polls_memory() const { return polls_memory_; }

  /// A lane that stands for the warp if all live lanes have asked for one barrier, else null.
  const abi::Thread* barrier_request() const;
  /// The number of lanes at the barrier whose predicate holds.
  uint32_t barrier_votes() const;
  void leave_barrier(uint32_t votes);

  /// Performs the earliest collective without the members that it still lacks. False if no lane waits at one.
  bool stop_waiting_for_members();

 private:
  uint32_t index() const { return lanes_->linear_index / abi::kWarpSize; }
  uint32_t earliest(uint32_t lanes) const;
  void step(uint32_t group);
  void report_event(uint32_t group);
  void resume(uint32_t lanes);
  void meet(uint32_t group);
  void perform_collective(uint32_t lanes);
  uint64_t collective_result(const abi::Thread& thread, uint32_t lanes) const;

  abi::Worker* worker_ = nullptr;
  abi::Block* block_ = nullptr;
  abi::Thread* lanes_ = nullptr;
  void* engine_stack_ = nullptr;
  bool polls_memory_ = false;

  // Sets of lanes.
  uint32_t live_ = 0;
  uint32_t answered_ = 0;
  uint32_t chained_ = 0;   ///< Those that `Thread::successor` now links.
  uint32_t together_ = 0;  ///< Those that ran last, if they all stopped at one position.
  uint32_t polling_ = 0;
  uint32_t at_barrier_ = 0;
  uint32_t lacking_members_ = 0;
};

}  // namespace heddle::cpu
