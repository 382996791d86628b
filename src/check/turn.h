#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace heddle::check {

/// The checker's one lock. A block holds it while it runs, so that every run sees the same order, and a trial
/// holds it for all its blocks. Threads get it in the order in which they asked, so a block that waits for another can
/// pass it on.
class Turn {
 public:
  void lock() {
    is_own_ = true;
    std::unique_lock guard(mutex_);
    if (!std::exchange(is_taken_, true)) return;
    Waiter waiter;
    waiters_.push_back(&waiter);
    waiter.woken.wait(guard, [&] { return waiter.has_turn; });
  }

  void unlock() {
    is_own_ = false;
    std::lock_guard guard(mutex_);
    is_taken_ = !waiters_.empty();
    if (!is_taken_) return;
    waiters_.front()->has_turn = true;
    waiters_.front()->woken.notify_one();
    waiters_.pop_front();
  }

  /// Whether the calling thread has it, or waits for it.
  static bool is_own() { return is_own_; }

  bool is_wanted() {
    std::lock_guard guard(mutex_);
    return !waiters_.empty();
  }

 private:
  struct Waiter {
    std::condition_variable woken;
    bool has_turn = false;
  };

  static inline thread_local bool is_own_ = false;
  std::mutex mutex_;
  bool is_taken_ = false;
  std::deque<Waiter*> waiters_;
};

}  // namespace heddle::check
