// The code of one kernel for one block shape: quick code at first, and tuned code once it has run for long enough.
#pragma once

#include <array>

#include "backend/cpu/engine/tuning_job.h"

namespace heddle::cpu {

class Tiers final : private Tuner {
 public:
  /// Takes tuned code if the cache has it, or if earlier processes have spent enough time in the quick code.
  static Result<std::unique_ptr<Tiers>> load(const Recipe& recipe);

  /// Its `tuner` leads on to the tuned code.
  const MachineCode& first_code() const { return first_->code; }

 private:
  /// A block that runs long in more loops than this is left to its quick code in the others.
  static constexpr size_t kMostResumptions = 4;

  struct Resumption {
    uint32_t loop;
    std::shared_ptr<TuningJob> job;
  };

  Tiers(Recipe recipe, std::unique_ptr<LoadedCode> first) : recipe_(std::move(recipe)), first_(std::move(first)) {}

  bool spend(int64_t nanoseconds) override;
  const MachineCode* tuned_code(bool may_wait) override;
  abi::Resume at_loop(uint32_t loop, Stay& stay) override;

  void plan_tuning();
  TuningJob& tuning();
  void record(int64_t spent);
  bool is_worth_waiting() const { return earlier_ + spent_.load(std::memory_order_relaxed) >= worth_waiting_; }
  void resume_at(uint32_t loop, size_t resumptions_seen);

  const Recipe recipe_;
  const std::unique_ptr<LoadedCode> first_;

  // In nanoseconds of CPU time.
  int64_t tuning_time_ = 0, worth_waiting_ = 0;
  int64_t earlier_ = 0;  ///< What other processes had spent in the quick code.
  std::atomic<int64_t> spent_ = 0;
  std::atomic<int64_t> recorded_marks_ = 0;

  std::mutex mutex_;  ///< Held to start a job.
  std::shared_ptr<TuningJob> tuning_owner_;
  std::atomic<TuningJob*> tuning_ = nullptr;
  std::atomic<bool> has_waited_ = false;
  std::array<Resumption, kMostResumptions> resumptions_{};
  std::atomic<size_t> resumption_count_ = 0;
};

}  // namespace heddle::cpu
