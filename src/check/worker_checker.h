// Takes the events of the blocks that one host thread runs, or in a cluster those of one rank.
#pragma once

#include <chrono>

#include "check/convergence.h"
#include "check/transfers.h"

namespace heddle::check {

class WorkerChecker final : public cpu::BlockObserver {
 public:
  /// `first` is that of rank 0, which has the turn for them all.
  WorkerChecker(Grid& grid, const abi::Worker& worker, WorkerChecker* first = nullptr);
  ~WorkerChecker() override;

  void begin_block(uint64_t linear_index) override;
  uint32_t event(const abi::WarpEvent& event) override;
  void end_block() override;
  void will_serve(abi::Service service) override;
  bool follows_transfers() const override { return true; }
  void will_transfer(uint32_t thread, std::span<const Range> read, std::span<const Range> written) override;
  const abi::Launch* own_launch() const override { return &targets_.launch(); }

 private:
  void prepare_access(const abi::WarpEvent& event, const CheckSite& site);
  uint32_t uncommon_event(const abi::WarpEvent& event, const CheckSite& site);
  /// The blocks of a cluster switch unannounced.
  void resume() {
    if (first_.running_ != this) take_over();
  }
  void take_over();
  void note_waiter(std::optional<Waiter> waiter);
  void take_turn();
  void leave_turn();
  /// Lets other blocks and the host run, and notices a grid that is stuck or has run for long.
  void pause();
  bool is_stuck(std::chrono::steady_clock::time_point now);

  Grid& grid_;
  const CheckSite* const sites_;
  WorkerChecker& first_;
  Trial::Share* const share_;
  std::optional<GridOrder> order_in_trial_;
  BlockOrder order_;
  InFlight in_flight_{order_};
  std::optional<ClusterOrder> own_cluster_;
  Accessor accessor_;
  Convergence convergence_;
  Targets targets_;
  MemoryChecker memory_{accessor_, targets_};
  Transfers transfers_{accessor_, targets_, memory_};
  int until_pause_ = 0;

  // Only the first's are used.
  bool has_turn_ = false;
  WorkerChecker* running_ = this;
  std::vector<Targets*> all_targets_;

  bool has_progressed_ = false;
  uint64_t seen_progress_ = 0;
  unsigned idle_pauses_ = 0;
  std::chrono::steady_clock::time_point idle_since_;
};

}  // namespace heddle::check
