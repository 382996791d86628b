// Runs the work of the CPU's streams in CUDA's order.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "backend/cpu/device_observer.h"

namespace heddle::cpu {

/// What lanes belong to. The legacy lane and the blocking lanes of one owner wait for each other.
class LaneOwner {
 public:
  virtual ~LaneOwner() = default;
  virtual void execute(const backend::Command& command, CommandObserver* observer) = 0;
};

class Timeline {
 public:
  using Clock = std::chrono::steady_clock;
  struct Lane;

  /// The moment at which a lane has finished its first `count` steps.
  struct Point {
    std::shared_ptr<Lane> lane;
    uint64_t count = 0;
  };

  /// A point that notes when it was reached.
  struct Stamp {
    Point point;
    Clock::time_point time;
    uint64_t launches = 0;  ///< Of the process, by then.
  };

  /// One stream's work. Only the timeline touches it.
  struct Lane {
    Lane(std::shared_ptr<LaneOwner> owner, backend::QueueKind kind) : owner(std::move(owner)), kind(kind) {}

    const std::shared_ptr<LaneOwner> owner;
    const backend::QueueKind kind;
    std::deque<std::variant<backend::Command, Point, std::shared_ptr<Stamp>>> steps;
    std::deque<std::unique_ptr<CommandObserver>> observers;  ///< With a tool, one for each command.
    uint64_t added = 0;
    std::atomic<uint64_t> finished{0};
    bool running = false;
    uint64_t legacy_awaited = 0;    ///< How many steps of the legacy lane this one is known to follow.
    Clock::time_point ready_since;  ///< When the lane last ceased to be idle.
  };

  static Timeline& get();

  /// Gives the point after the command.
  Point add(const std::shared_ptr<Lane>& lane, backend::Command command, std::unique_ptr<CommandObserver> observer);
  std::shared_ptr<Stamp> add_stamp(const std::shared_ptr<Lane>& lane);
  void add_wait(const std::shared_ptr<Lane>& lane, const Point& point);

  /// Whether a step that was added now could start at once.
  bool is_clear(const Lane& lane);
  /// Whether `finish` would return at once.
  bool is_finished(const Lane& lane);
  static bool is_reached(const Point& point) { return point.lane->finished >= point.count; }

  /// These wait, and meanwhile run on the calling thread what they wait for.
  void reach(const Point& point);
  void finish(const Lane& lane);
  void finish(const LaneOwner& owner);

  /// Calls `body` at a moment when no command is running, and starts none meanwhile.
  void while_idle(const std::function<void()>& body);

  /// For the end of the process: starts nothing more, and gives what is running a moment to end.
  /// Tells whether work was left undone.
  bool stop();

 private:
  using Lock = std::unique_lock<std::mutex>;

  Timeline() = default;
  template <class Step>
  void append(const std::shared_ptr<Lane>& lane, Step step);
  template <class Predicate>
  void finish_lanes(Predicate wanted);
  void follow_implicit_order(const std::shared_ptr<Lane>& lane);
  void settle();
  void run_step(Lock& lock, Lane& lane);
  void reach(Lock& lock, const Point& point);
  void wait_for_change(Lock& lock);
  void call_watcher(bool urgent);
  Lane* next_ready_lane(Clock::time_point ready_before);
  void watch(Lock& lock);
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;  ///< Wakes threads that wait for a point.
  std::condition_variable nap_;      ///< Wakes the watcher early.
  std::condition_variable vacancy_;  ///< Wakes a spare thread to be the watcher.
  std::vector<std::shared_ptr<Lane>> busy_;
  std::atomic<uint64_t> changes_{0};
  uint64_t launches_ = 0;
  unsigned running_ = 0;
  unsigned spare_threads_ = 0;
  bool watched_ = false;
  bool vacant_ = false;  ///< A thread has been called to watch, and has not yet come.
  bool urgent_ = false;
  bool stopped_ = false;
};

}  // namespace heddle::cpu
