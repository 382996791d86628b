// The profiler as the CPU back end sees it: observers that pass what happens on to the recorder.
#include <unistd.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "backend/cpu/device_observer.h"
#include "os/threads.h"
#include "profile/record/recorder.h"
#include "runtime/tool.h"

namespace heddle::profile {
namespace {

using namespace std::chrono_literals;
using backend::MemoryKind;
using Clock = std::chrono::steady_clock;

constexpr uint32_t kMostCalls = 10'000, kMostStreams = 10'000;
constexpr uint32_t kNotOnTimeline = ~0U;

/// Of the latest launch. Read without a lock, so the parts may be of different launches for a moment.
struct Progress {
  std::atomic<const RecordedKernel*> kernel = nullptr;
  std::atomic<uint64_t> launches = 0, blocks = 0, blocks_done = 0;
};

struct Session {
  explicit Session(const char* folder) : recorder(folder) {}

  Recorder recorder;
  Progress progress;
};

int64_t now_nanoseconds() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

class BlockCounter final : public cpu::BlockObserver {
 public:
  BlockCounter(Session& session, RecordedLaunch& launch)
      : session_(session), launch_(launch), counter_(session.recorder.lend_counter(launch)) {}
  ~BlockCounter() override { session_.recorder.return_counter(launch_, std::move(counter_)); }

  void begin_block(uint64_t index) override { counter_->block = index; }
  uint32_t event(const abi::WarpEvent& event) override {
    counter_->add(event);
    return 0;
  }
  void end_block() override {
    // Workers would contend for the count if tiny blocks each added to it.
    constexpr uint64_t kBlocksReportedSingly = 256;
    ++finished_;
    if (finished_ <= kBlocksReportedSingly || finished_ % kBlocksReportedSingly == 0)
      session_.progress.blocks_done += finished_ - std::exchange(reported_, finished_);
  }

 private:
  Session& session_;
  RecordedLaunch& launch_;
  std::unique_ptr<EventCounter> counter_;
  uint64_t finished_ = 0, reported_ = 0;
};

class GridCounter final : public cpu::GridObserver {
 public:
  GridCounter(Session& session, RecordedLaunch& launch) : session_(session), launch_(launch) {}

  unsigned begin_grid(const abi::Launch& launch, const abi::KernelInfo& info) override {
    session_.recorder.explain(launch_, std::to_array(launch.block), reinterpret_cast<const char*>(&info + 1));
    Progress& progress = session_.progress;
    progress.kernel.store(&launch_.kernel, std::memory_order_release);
    progress.blocks.store(uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2], std::memory_order_relaxed);
    progress.blocks_done.store(0, std::memory_order_relaxed);
    ++progress.launches;
    return cpu::worker_count();
  }
  std::unique_ptr<cpu::BlockObserver> join(const abi::Worker&) override {
    return std::make_unique<BlockCounter>(session_, launch_);
  }
  void end_grid(const Status& status) override { session_.recorder.end_launch(launch_, !status.ok()); }

 private:
  Session& session_;
  RecordedLaunch& launch_;
};

class CommandTimer final : public cpu::CommandObserver {
 public:
  CommandTimer(Session& session, uint32_t work) : session_(session), done_{work, kNoLaunch} {}

  void begin(const backend::Command&) override {
    if (done_.work != kNotOnTimeline) done_.start_nanoseconds = now_nanoseconds();
  }
  std::unique_ptr<cpu::GridObserver> observe_grid(const backend::Launch& launch) override {
    RecordedLaunch* recorded = session_.recorder.begin_launch(launch);
    if (!recorded) return nullptr;
    if (done_.launch == kNoLaunch) done_.launch = recorded->number;
    return std::make_unique<GridCounter>(session_, *recorded);
  }
  void end() override {
    if (done_.work == kNotOnTimeline) return;
    done_.end_nanoseconds = now_nanoseconds();
    session_.recorder.add(done_);
  }

 private:
  Session& session_;
  DoneRecord done_;
};

CallRecord describe(const backend::Command& command) {
  auto volume = [](const cudaExtent& extent) { return uint64_t{extent.width} * extent.height * extent.depth; };
  if (const auto* fill = std::get_if<backend::Fill>(&command))
    return {.call = Call::Fill, .subject = volume(fill->extent) * fill->element_bytes};
  if (const auto* call = std::get_if<backend::HostCall>(&command))
    return {call->work ? Call::Library : Call::HostFunction};
  // A wait for a value is shown as what it is on the CPU: a function that holds its stream up.
  if (const auto* values = std::get_if<backend::ValueSteps>(&command))
    return values->steps[0].is_wait() ? CallRecord{Call::HostFunction}
                                      : CallRecord{.call = Call::Fill, .subject = values->steps[0].bytes};
  const auto* copy = std::get_if<backend::Copy>(&command);
  if (!copy) return {Call::Kernel};
  auto is_host = [](const backend::CopyEnd& end) { return !end.array && end.kind < MemoryKind::Managed; };
  auto is_pageable = [](const backend::CopyEnd& end) { return !end.array && end.kind == MemoryKind::Pageable; };
  return {.call = is_host(copy->to)     ? Call::CopyToHost
                  : is_host(copy->from) ? Call::CopyToDevice
                                        : Call::CopyOnDevice,
          .subject = volume(copy->extent),
          .is_pageable = !copy->deferred && (is_pageable(copy->to) || is_pageable(copy->from))};
}

class Profiler final : public runtime::Tool, public cpu::DeviceObserver {
 public:
  explicit Profiler(const char* folder) : session_(folder) {}

  void allocated(MemoryKind, backend::Address, size_t bytes, backend::Address twin) override {
    session_.recorder.allocated(twin, bytes);
  }
  void freed(backend::Address address, const backend::Queue*) override { session_.recorder.freed(address); }

  void queue_created(const backend::Queue& queue, backend::QueueKind kind, const backend::Context& context) override {
    std::call_once(started_, [this] { os::start_thread<&Profiler::watch>("heddle-profile", this); });
    std::lock_guard lock(mutex_);
    if (stream_count_ >= kMostStreams) stop_timeline();
    if (timeline_is_full_) return;
    streams_[&queue] = stream_count_++;
    session_.recorder.add(StreamRecord{StreamRecord::Kind(kind), device_of(context)});
  }

  std::unique_ptr<cpu::CommandObserver> submitted(const backend::Queue& queue,
                                                  const backend::Command& command) override {
    return std::make_unique<CommandTimer>(session_, add_call(describe(command), &queue));
  }
  void recorded(const backend::Queue& queue, const backend::Marker& marker) override {
    add_call({.call = Call::RecordEvent, .subject = identity(marker)}, &queue);
  }
  void awaited(const backend::Queue& queue, const backend::Marker& marker) override {
    add_call({.call = Call::AwaitEvent, .subject = identity(marker)}, &queue);
  }
  void synchronized(const backend::Queue& queue) override { add_call({Call::SynchronizeStream}, &queue); }
  void synchronized(const backend::Marker& marker) override {
    add_call({.call = Call::SynchronizeEvent, .subject = identity(marker)});
  }
  void synchronized(const backend::Context& context) override {
    add_call({Call::SynchronizeDevice}, nullptr, &context);
  }

  void flush() { session_.recorder.flush(); }

 private:
  static uint64_t identity(const backend::Marker& marker) { return reinterpret_cast<uintptr_t>(&marker); }

  uint32_t device_of(const backend::Context& context) {
    return devices_.try_emplace(&context, devices_.size()).first->second;
  }

  void stop_timeline() {
    if (!timeline_is_full_.exchange(true)) session_.recorder.add(CallRecord{Call::TooMany});
  }

  /// Gives the number of the work, if it is any.
  uint32_t add_call(CallRecord record, const backend::Queue* queue = nullptr,
                    const backend::Context* context = nullptr) {
    if (timeline_is_full_) return kNotOnTimeline;
    std::lock_guard lock(mutex_);
    if (++call_count_ > kMostCalls) stop_timeline();
    if (timeline_is_full_) return kNotOnTimeline;
    if (queue) record.stream = streams_[queue];
    if (context) record.subject = device_of(*context);
    session_.recorder.add(record);
    return record.call <= Call::HostFunction ? work_count_++ : kNotOnTimeline;
  }

  /// Keeps the recording current. Progress is in whole lines, since the program may be printing too.
  [[noreturn]] void watch() {
    const Progress& progress = session_.progress;
    bool is_terminal = isatty(STDERR_FILENO);
    Clock::time_point start = Clock::now(), next_line = start + 2s;
    for (std::pair<uint64_t, uint64_t> shown;; flush()) {
      std::this_thread::sleep_for(250ms);
      std::pair<uint64_t, uint64_t> reached = {progress.launches, progress.blocks_done};
      if (!is_terminal || Clock::now() < next_line || std::exchange(shown, reached) == reached) continue;
      Clock::duration elapsed = Clock::now() - start;
      std::fprintf(stderr,
                   "heddle: profiling for %d s: launch %" PRIu64 ", `%.60s`, block %" PRIu64 " of %" PRIu64 "\n",
                   int(elapsed / 1s), reached.first, progress.kernel.load()->name.c_str(), reached.second,
                   progress.blocks.load());
      next_line = Clock::now() + std::clamp<Clock::duration>(elapsed / 4, 2s, 30s);
    }
  }

  Session session_;
  std::once_flag started_;
  std::mutex mutex_;
  std::map<const backend::Queue*, uint32_t> streams_;
  std::map<const backend::Context*, uint32_t> devices_;
  uint32_t stream_count_ = 0, call_count_ = 0, work_count_ = 0;
  std::atomic<bool> timeline_is_full_ = false;
};

Profiler* profiler = nullptr;

/// After the program's own destructors, which may launch kernels.
__attribute__((destructor(101))) void finish() {
  if (profiler) profiler->flush();
}

}  // namespace
}  // namespace heddle::profile

extern "C" void __heddle_start_profile() {
  using namespace heddle;
  const char* folder = std::getenv(profile::kRecordingVariable);
  if (!folder || runtime::tool) return;
  profile::profiler = new profile::Profiler(folder);
  runtime::tool = profile::profiler;
  cpu::device_observer = profile::profiler;
  cpu::instrumentation_flag = profile::kProfileFlag;
}
