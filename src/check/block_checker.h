// Takes the events of the blocks that one host thread runs.
#pragma once

#include "check/convergence.h"
#include "check/memory_checker.h"

namespace heddle::check {

class BlockChecker final : public cpu::BlockObserver {
 public:
  BlockChecker(Grid& grid, const abi::Worker& worker);
  ~BlockChecker() override;

  void begin_block(uint64_t linear_index) override;
  uint32_t event(const abi::WarpEvent& event) override;
  void end_block() override;

 private:
  uint32_t uncommon_event(const abi::WarpEvent& event, CheckSite& site);
  void take_turn();
  void leave_turn();
  /// Lets other blocks and the host run, and notices a grid that is stuck or has run for long.
  void pause();
  bool is_stuck(std::chrono::steady_clock::time_point now);

  Grid& grid_;
  CheckSite* const sites_;
  BlockOrder order_;
  Convergence convergence_;
  MemoryChecker memory_;
  bool has_turn_ = false;
  bool has_run_ = false;
  int until_pause_ = 0;

  uint64_t seen_progress_ = 0;
  unsigned idle_pauses_ = 0;
  std::chrono::steady_clock::time_point idle_since_;
};

}  // namespace heddle::check
