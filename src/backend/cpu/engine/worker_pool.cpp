// A job's owner never waits for a helper to arrive, only for one to finish, so a busy or sleeping pool costs a job
// nothing but parallelism. Workers spin for a moment after a job, since launches come in bursts, and then sleep.
//
// Spare threads are apart from the workers. They exist to guarantee progress when running blocks wait for blocks that
// have not started, never spin, and end when they have been idle for a while.
#include "backend/cpu/engine/worker_pool.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "backend/cpu/engine.h"
#include "backend/cpu/engine/machine.h"
#include "backend/cpu/engine/per_process.h"
#include "os/threads.h"

namespace heddle::cpu {
namespace {

constexpr int64_t kSpinNanoseconds = 100'000;
constexpr std::chrono::seconds kSpareIdleTime{2};

thread_local unsigned own_number = 0;

/// False if `done()` has not held after a short while.
template <class Condition>
bool spin_until(Condition done) {
  int64_t deadline = 0;
  for (unsigned trip = 1; !done(); ++trip) {
    relax();
    if (trip % 128) continue;
    int64_t now = now_nanoseconds();
    if (!deadline) deadline = now + kSpinNanoseconds;
    if (now > deadline) return false;
    sched_yield();  // What it waits for may need this very CPU.
  }
  return true;
}

/// Many workers see a new job at the same moment, and a mutex would put all but one of them to sleep.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire))
      if (!spin_until([&] { return !held_.load(std::memory_order_relaxed); })) usleep(50);
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace

class WorkerPool {
 public:
  void invite(Job& job, unsigned count) {
    unsigned missing = 0;
    {
      std::lock_guard lock(lock_);
      job.invitations_ = count;
      open_.push_back(&job);
      invitations_ += count;
      missing = std::max(std::min(invitations_ + busy_, worker_count() - 1), threads_) - threads_;
      threads_ += missing;
    }
    ++generation_;
    if (sleepers_ > 0) os::wake_sleepers(&generation_, count);
    while (missing--) os::start_thread<&WorkerPool::serve>("heddle-worker", this);
  }

  void withdraw(Job& job) {
    std::lock_guard lock(lock_);
    invitations_ -= job.invitations_;
    std::erase(open_, &job);
  }

  [[noreturn]] void serve() {
    own_number = ++started_;
    for (;;) {
      uint32_t seen = generation_;
      if (help_oldest_job() || spin_until([&] { return generation_ != seen; })) continue;
      ++sleepers_;
      os::sleep_while(generation_, seen);
      --sleepers_;
    }
  }

 private:
  bool help_oldest_job() {
    std::unique_lock lock(lock_);
    if (open_.empty()) return false;
    Job& job = *open_.front();
    if (--job.invitations_ == 0) open_.erase(open_.begin());
    --invitations_;
    ++busy_;
    unsigned seat = job.take_seat();
    lock.unlock();
    job.help(seat, false);
    --busy_;
    return true;
  }

  SpinLock lock_;
  std::vector<Job*> open_;
  unsigned invitations_ = 0;
  unsigned threads_ = 0;
  std::atomic<unsigned> started_ = 0;
  std::atomic<unsigned> busy_ = 0;
  alignas(64) std::atomic<uint32_t> generation_ = 0;  ///< Counts the jobs ever offered.
  std::atomic<unsigned> sleepers_ = 0;
};

class SpareThreads {
 public:
  bool recruit(Job& job) {
    std::lock_guard lock(mutex_);
    if (idle_ <= wanted_.size()) {
      if (!os::start_thread<&SpareThreads::serve>("heddle-spare", this)) return false;
      ++idle_;
    }
    wanted_.push_back(&job);
    work_arrived_.notify_one();
    return true;
  }

  void withdraw(Job& job) {
    std::lock_guard lock(mutex_);
    std::erase(wanted_, &job);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (work_arrived_.wait_for(lock, kSpareIdleTime, [&] { return !wanted_.empty(); })) {
      Job& job = *wanted_.back();
      wanted_.pop_back();
      --idle_;
      unsigned seat = job.take_seat();
      lock.unlock();
      job.help(seat, true);
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::vector<Job*> wanted_;
  size_t idle_ = 0;
};

unsigned worker_number() { return own_number; }

void Job::invite_workers(unsigned count) {
  count = std::min(count, worker_count() - 1);
  if (count == 0) return;
  invited_ = true;
  the<WorkerPool>().invite(*this, count);
}

bool Job::recruit_spare() {
  recruited_ = true;
  return the<SpareThreads>().recruit(*this);
}

void Job::dismiss_helpers() {
  if (invited_) the<WorkerPool>().withdraw(*this);
  auto alone = [&] { return (helpers_ & ~kOwnerAsleep) == 0; };
  // A helper can recruit for as long as it works, and a recruit can join until it has been withdrawn.
  do {
    if (!spin_until(alone))
      for (uint32_t word = 0; (word = helpers_ |= kOwnerAsleep) != kOwnerAsleep;) os::sleep_while(helpers_, word);
    if (recruited_.exchange(false)) the<SpareThreads>().withdraw(*this);
  } while (!alone() || recruited_);
}

unsigned Job::take_seat() {
  ++helpers_;
  return ++seats_taken_;
}

void Job::help(unsigned seat, bool spare) {
  work(seat, spare);
  std::atomic<uint32_t>* helpers = &helpers_;
  if (--*helpers == kOwnerAsleep) os::wake_sleepers(helpers, 1);
}

void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  struct Loop final : Job {
    Loop(size_t count, size_t pieces, const std::function<void(size_t, size_t)>& body)
        : count(count), pieces(pieces), body(body) {}

    void work(unsigned, bool) override {
      size_t size = count / pieces;
      for (size_t piece = 0; (piece = next++) < pieces;)
        body(piece * size, piece + 1 == pieces ? count : (piece + 1) * size);
    }

    size_t count, pieces;
    const std::function<void(size_t, size_t)>& body;
    std::atomic<size_t> next = 0;
  };

  if (count == 0) return;
  size_t pieces = std::clamp<size_t>(count / std::max<size_t>(grain, 1), 1, 8 * worker_count());
  Loop loop(count, pieces, body);
  loop.invite_workers(pieces - 1);
  loop.work(0, false);
  loop.dismiss_helpers();
}

}  // namespace heddle::cpu
