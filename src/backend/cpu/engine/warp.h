// One warp of the coroutine scheduler: decides which lanes run next, and performs their collectives.
#pragma once

#include <cstdint>

#include "abi/coroutine_abi.h"

namespace heddle::cpu {

/// A set of a warp's lanes, or of a block's warps, to loop over from the lowest.
class Bits {
 public:
  explicit Bits(uint32_t bits) : bits_(bits) {}
  static uint32_t first(uint32_t count) { return count >= 32 ? ~0U : (1U << count) - 1; }

  Bits begin() const { return *this; }
  static Bits end() { return Bits(0); }
  bool operator!=(Bits other) const { return bits_ != other.bits_; }
  unsigned operator*() const { return __builtin_ctz(bits_); }
  void operator++() { bits_ &= bits_ - 1; }

 private:
  uint32_t bits_;
};

class Warp {
 public:
  /// `lanes` are `count` fibers that have not run yet.
  void start(abi::Worker& worker, abi::Block& block, abi::Thread* lanes, uint32_t count);

  /// Runs until each lane has exited, is waiting for others, or has been once round a polling loop.
  void run();

  bool exited() const { return live_ == 0; }
  bool polling() const { return polling_ != 0; }

  /// A lane that stands for the warp if all live lanes have asked for one barrier, else null.
  const abi::Thread* barrier_request() const;
  /// The number of lanes at the barrier whose predicate holds.
  uint32_t barrier_votes() const;
  void leave_barrier(uint32_t votes);

  /// Performs the earliest collective without the members that it still lacks. False if no lane waits at one.
  bool stop_waiting_for_members();

 private:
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
