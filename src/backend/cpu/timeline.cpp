// A stream is a lane of steps: commands, waits for a point in another lane, and time stamps. Waits and stamps cost
// nothing to run, so `settle` passes them under the lock; a lane whose next step is a command is ready.
//
// Handing a command to another thread costs a futex wake and two context switches, several times a small kernel. So
// adding a step wakes nobody, and a command is run by one of two kinds of thread:
//
//  - A thread that waits for a point runs the commands that stand before it, following waits from lane to lane. The
//    usual launch-then-synchronise never leaves the calling thread.
//  - One background thread is the watcher. It naps for a tick at a time, and takes a lane that has been ready for a
//    while with no taker, calling another thread to watch in its place. After some quiet ticks it sleeps for good, and
//    the next step added pays for one wake.
//
// A command uses every core, so normally no more of them run at once than there are workers. But a command may be
// waiting for one that has not started, so when nothing has finished for a while the watcher starts another anyway.
#include "backend/cpu/timeline.h"

#include <algorithm>
#include <thread>

#include <system_error>
#include "backend/cpu/engine.h"
#include "os/threads.h"

namespace heddle::cpu {
namespace {

using backend::QueueKind;
using namespace std::chrono_literals;

constexpr auto kTick = 100us;
constexpr auto kGrace = 20us;  ///< How long a ready lane is left for the thread that filled it.
constexpr auto kSpin = 20us;
constexpr auto kExitPatience = 500ms;
constexpr unsigned kQuietTicks = 20;
constexpr unsigned kStalledTicks = 10;
/// Past this depth a launch waits, as on a GPU, so that a loop of launches uses bounded memory.
constexpr uint64_t kMaxPendingSteps = 4096;

bool are_ordered(const Timeline::Lane& a, const Timeline::Lane& b) {
  return a.owner == b.owner && ((a.kind == QueueKind::Legacy && b.kind == QueueKind::Blocking) ||
                                (a.kind == QueueKind::Blocking && b.kind == QueueKind::Legacy));
}

/// Whether synchronising with `lane` waits for `other`.
bool is_covered_by(const Timeline::Lane& other, const Timeline::Lane& lane) {
  return &other == &lane || (lane.kind == QueueKind::Legacy && are_ordered(lane, other));
}

bool calls_the_program(const backend::Command& command) {
  const auto* call = std::get_if<backend::HostCall>(&command);
  return call && !call->work;
}

/// Such a command holds a thread but no core, and may go on for ever, so it does not count as running.
bool waits_for_value(const backend::Command& command) {
  const auto* values = std::get_if<backend::ValueSteps>(&command);
  return values && values->steps[0].is_wait();
}

}  // namespace

Timeline& Timeline::get() {
  static auto* timeline = new Timeline;
  return *timeline;
}

template <class Step>
void Timeline::append(const std::shared_ptr<Lane>& lane, Step step) {
  if (lane->steps.empty()) {
    busy_.push_back(lane);
    lane->ready_since = Clock::now();
  }
  lane->steps.emplace_back(std::move(step));
  ++lane->added;
}

void Timeline::follow_implicit_order(const std::shared_ptr<Lane>& lane) {
  for (size_t i = 0, count = busy_.size(); i < count; ++i) {
    if (!are_ordered(*lane, *busy_[i])) continue;
    Point end{busy_[i], busy_[i]->added};
    if (lane->kind == QueueKind::Blocking && std::exchange(lane->legacy_awaited, end.count) == end.count) continue;
    append(lane, std::move(end));
  }
}

Timeline::Point Timeline::add(const std::shared_ptr<Lane>& lane, backend::Command command,
                              std::unique_ptr<CommandObserver> observer) {
  Lock lock(mutex_);
  follow_implicit_order(lane);
  append(lane, std::move(command));
  if (device_observer) lane->observers.push_back(std::move(observer));
  call_watcher(false);
  Point end{lane, lane->added};
  if (lane->steps.size() > kMaxPendingSteps) reach(lock, {lane, lane->added - kMaxPendingSteps / 2});
  return end;
}

std::shared_ptr<Timeline::Stamp> Timeline::add_stamp(const std::shared_ptr<Lane>& lane) {
  auto stamp = std::make_shared<Stamp>();
  Lock lock(mutex_);
  follow_implicit_order(lane);
  append(lane, stamp);
  stamp->point = {lane, lane->added};
  settle();
  return stamp;
}

void Timeline::add_wait(const std::shared_ptr<Lane>& lane, const Point& point) {
  Lock lock(mutex_);
  if (!is_reached(point) && point.lane != lane) append(lane, point);
}

void Timeline::settle() {
  for (bool again = true; std::exchange(again, false);) {
    for (const std::shared_ptr<Lane>& lane : busy_) {
      while (!lane->steps.empty()) {
        auto& step = lane->steps.front();
        if (auto* stamp = std::get_if<std::shared_ptr<Stamp>>(&step)) {
          (*stamp)->time = Clock::now();
          (*stamp)->launches = launches_;
        } else if (auto* point = std::get_if<Point>(&step); !point || !is_reached(*point)) {
          break;
        }
        lane->steps.pop_front();
        ++lane->finished;
        again = true;
      }
    }
  }
  std::erase_if(busy_, [](const std::shared_ptr<Lane>& lane) { return lane->steps.empty(); });
}

void Timeline::run_step(Lock& lock, Lane& lane) {
  lane.running = true;
  unsigned load = !waits_for_value(std::get<backend::Command>(lane.steps.front()));
  running_ += load;
  launches_ += std::holds_alternative<backend::Launch>(std::get<backend::Command>(lane.steps.front()));
  {
    backend::Command command = std::move(std::get<backend::Command>(lane.steps.front()));
    std::unique_ptr<CommandObserver> observer;
    if (device_observer) {
      observer = std::move(lane.observers.front());
      lane.observers.pop_front();
    }
    lock.unlock();
    if (observer) observer->begin(command);
    lane.owner->execute(command, observer.get());
    if (observer) observer->end();
  }
  lock.lock();
  running_ -= load;
  lane.running = false;
  lane.steps.pop_front();
  ++lane.finished;
  settle();
  ++changes_;
  changed_.notify_all();
  if (!busy_.empty()) call_watcher(false);
}

bool Timeline::is_clear(const Lane& lane) {
  Lock lock(mutex_);
  return std::ranges::none_of(busy_, [&](auto& other) { return other.get() == &lane || are_ordered(lane, *other); });
}

bool Timeline::is_finished(const Lane& lane) {
  Lock lock(mutex_);
  return std::ranges::none_of(busy_, [&](auto& other) { return is_covered_by(*other, lane); });
}

void Timeline::reach(const Point& point) {
  Lock lock(mutex_);
  reach(lock, point);
}

void Timeline::reach(Lock& lock, const Point& point) {
  while (!is_reached(point) && !stopped_) {
    Lane* lane = point.lane.get();
    while (auto* awaited = std::get_if<Point>(&lane->steps.front())) lane = awaited->lane.get();
    if (lane->running) {
      wait_for_change(lock);
    } else if (calls_the_program(std::get<backend::Command>(lane->steps.front()))) {
      call_watcher(true);  // A program's callback never runs on one of the program's own threads.
      wait_for_change(lock);
    } else {
      run_step(lock, *lane);
    }
  }
}

void Timeline::wait_for_change(Lock& lock) {
  uint64_t seen = changes_;
  lock.unlock();
  for (auto end = Clock::now() + kSpin; changes_ == seen && Clock::now() < end;) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, [&] { return changes_ != seen; });
}

template <class Predicate>
void Timeline::finish_lanes(Predicate wanted) {
  Lock lock(mutex_);
  std::vector<Point> ends;
  for (const std::shared_ptr<Lane>& lane : busy_)
    if (wanted(*lane)) ends.push_back({lane, lane->added});
  for (const Point& end : ends) reach(lock, end);
}

void Timeline::finish(const Lane& lane) {
  finish_lanes([&](const Lane& other) { return is_covered_by(other, lane); });
}

void Timeline::finish(const LaneOwner& owner) {
  finish_lanes([&](const Lane& lane) { return lane.owner.get() == &owner; });
}

void Timeline::call_watcher(bool urgent) {
  if (urgent) {
    urgent_ = true;
    nap_.notify_one();
  }
  if (std::exchange(watched_, true)) return;
  vacant_ = true;
  if (spare_threads_) return vacancy_.notify_one();
  ++spare_threads_;
  if (os::start_thread<&Timeline::serve>("heddle-stream", this)) return;
  --spare_threads_;
  watched_ = vacant_ = false;
  throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again), "a thread for a stream");
}

Timeline::Lane* Timeline::next_ready_lane(Clock::time_point ready_before) {
  if (stopped_) return nullptr;
  auto is_ready = [&](const std::shared_ptr<Lane>& lane) {
    return !lane->running && std::holds_alternative<backend::Command>(lane->steps.front()) &&
           lane->ready_since <= ready_before;
  };
  auto found = std::ranges::find_if(busy_, is_ready);
  if (found == busy_.end()) return nullptr;
  auto rank_of = [](const Lane& lane) { return lane.observers.front() ? lane.observers.front()->rank : 0; };
  for (auto other = found; device_observer && other != busy_.end(); ++other)
    if (is_ready(*other) && rank_of(**other) < rank_of(**found)) found = other;
  std::rotate(found, found + 1, busy_.end());  // Lanes take turns.
  return busy_.back().get();
}

void Timeline::watch(Lock& lock) {
  Lane* lane = nullptr;
  for (unsigned stalled = 0; !lane && stalled < kQuietTicks;) {
    uint64_t seen = changes_;
    bool urgent = nap_.wait_for(lock, kTick, [&] { return std::exchange(urgent_, false); });
    stalled = changes_ == seen ? stalled + 1 : 0;
    if (urgent || stalled == kQuietTicks) {
      lane = next_ready_lane(Clock::time_point::max());
    } else if (running_ < worker_count() || stalled >= kStalledTicks) {
      lane = next_ready_lane(Clock::now() - kGrace);
    }
  }
  watched_ = false;
  for (; lane; lane = running_ < worker_count() ? next_ready_lane(Clock::now() - kGrace) : nullptr) {
    if (busy_.size() > 1) call_watcher(false);
    run_step(lock, *lane);
  }
}

void Timeline::serve() {
  for (Lock lock(mutex_);; ++spare_threads_) {
    vacancy_.wait(lock, [&] { return std::exchange(vacant_, false); });
    --spare_threads_;
    watch(lock);
  }
}

void Timeline::while_idle(const std::function<void()>& body) {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return running_ == 0; });
  body();
}

bool Timeline::stop() {
  Lock lock(mutex_);
  bool undone = !busy_.empty();
  stopped_ = true;
  changed_.wait_for(lock, kExitPatience, [&] { return running_ == 0; });
  return undone;
}

}  // namespace heddle::cpu
