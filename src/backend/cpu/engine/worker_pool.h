// The threads that help whichever host thread has work to share.
#pragma once

#include <atomic>
#include <cstdint>

namespace heddle::cpu {

/// Counts the pool's threads from 1, and is 0 in any other.
unsigned worker_number();

/// Work that its owner does itself, and that other threads may join. Its owner must call `dismiss_helpers`.
class Job {
 public:
  /// Takes pieces of the work until none is left. `seat` is 0 for the owner and counts the helpers from 1.
  /// A `spare` is a helper beyond the number of workers.
  virtual void work(unsigned seat, bool spare) = 0;

  /// Lets up to `count` workers join, now or when they fall idle. Only the owner calls it, and only once.
  void invite_workers(unsigned count);
  /// Makes one more thread join, however busy the workers are. False if the system has no more threads.
  bool recruit_spare();
  /// Withdraws the invitations and waits for the helpers that came. The work must have been all taken.
  void dismiss_helpers();

 protected:
  ~Job() = default;

 private:
  friend class WorkerPool;
  friend class SpareThreads;

  unsigned take_seat();
  void help(unsigned seat, bool spare);

  static constexpr uint32_t kOwnerAsleep = 1U << 31;
  std::atomic<uint32_t> helpers_ = 0;  ///< Those at work, plus `kOwnerAsleep`.
  std::atomic<unsigned> seats_taken_ = 0;
  std::atomic<bool> recruited_ = false;
  bool invited_ = false;
  unsigned invitations_ = 0;  ///< Guarded by the pool's lock.
};

}  // namespace heddle::cpu
