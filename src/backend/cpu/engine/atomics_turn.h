// A locked instruction takes several times as long as a plain update, and far longer on a line that two cores want. So
// a kernel that is little but scattered atomics runs faster on one worker with no locks than on several with them.
#pragma once

#include "abi/kernel_abi.h"

namespace heddle::cpu {

/// One launch's part in the atomics of the process. While a launch is *alone*, other launches with atomics wait.
///
/// Assumes: a launch that asks to be alone waits for no other, and has no atomic that the host's may meet.
class AtomicsTurn {
 public:
  /// It is not alone if another launch with atomics is running.
  AtomicsTurn(const abi::KernelInfo& kernel, bool wants_to_be_alone);
  AtomicsTurn(const AtomicsTurn&) = delete;
  ~AtomicsTurn();

  bool is_alone() const { return state_ == State::Alone; }
  /// Requires: the thread that made it calls this, between blocks.
  void admit_others();

 private:
  enum class State { WithoutAtomics, AmongOthers, Alone };
  State state_ = State::WithoutAtomics;
};

}  // namespace heddle::cpu
