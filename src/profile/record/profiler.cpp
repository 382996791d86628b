// The profiler as the CPU back end sees it: observers that pass what happens on to the recorder.
#include <unistd.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "backend/cpu/device_observer.h"
#include "backend/errors.h"
#include "os/threads.h"
#include "profile/record/event_times.h"
#include "profile/record/run.h"
#include "runtime/tool.h"

namespace heddle::profile {
namespace {

using namespace std::chrono_literals;
using backend::MemoryKind;
using Clock = std::chrono::steady_clock;

constexpr uint32_t kMostCalls = 10'000, kMostStreams = 10'000;
constexpr uint32_t kNotOnTimeline = ~0U;

struct Session {
  Session(const char* folder, const Settings& settings) : recorder(folder, settings) {
    if (settings.follows_gpu_time) event_times.emplace(settings.gpu);
  }

  Recorder recorder;
  Progress progress;
  std::optional<EventTimes> event_times;
};

int64_t now_nanoseconds() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

class CommandTimer final : public cpu::CommandObserver {
 public:
  CommandTimer(Session& session, uint32_t work, EventTimes::Pending* pending, std::optional<PythonCaller> caller)
      : session_(session), done_{work, kNoLaunch}, pending_(pending), caller_(std::move(caller)) {}

  void begin(const backend::Command&) override {
    if (done_.work != kNotOnTimeline) done_.start_nanoseconds = now_nanoseconds();
  }
  std::unique_ptr<cpu::GridObserver> observe_grid(const backend::Launch& launch) override {
    RecordedLaunch* recorded = session_.recorder.begin_launch(launch, caller_);
    if (!recorded) return nullptr;
    if (done_.launch == kNoLaunch) done_.launch = recorded->number;
    return observe_run(session_.recorder, session_.progress, *recorded,
                       {launch.grid, launch.block, launch.dynamic_shared_bytes}, span_);
  }
  void end() override {
    if (pending_) session_.event_times->finish(*pending_, span_);
    if (done_.work == kNotOnTimeline) return;
    done_.end_nanoseconds = now_nanoseconds();
    session_.recorder.add(done_);
  }

 private:
  Session& session_;
  DoneRecord done_;
  EventTimes::Pending* pending_;
  std::optional<PythonCaller> caller_;
  KernelSpan span_;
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
  Profiler(const char* folder, const Settings& settings) : session_(folder, settings) {}

  void allocated(MemoryKind, backend::Address, size_t bytes, backend::Address twin) override {
    session_.recorder.allocated(twin, bytes);
  }
  void freed(backend::Address address, const backend::Queue*) override { session_.recorder.freed(address); }

  void queue_created(const backend::Queue& queue, backend::QueueKind kind, const backend::Context& context) override {
    std::call_once(started_, [this] { os::start_thread<&Profiler::watch>("heddle-profile", this); });
    std::lock_guard lock(mutex_);
    if (stream_count_ >= kMostStreams) stop_timeline();
    StreamRecord stream{StreamRecord::Kind(kind), device_of(context)};
    streams_[&queue] = stream_count_++;
    if (session_.event_times) session_.event_times->add_stream(stream);
    if (!timeline_is_full_) session_.recorder.add(stream);
  }

  std::unique_ptr<cpu::CommandObserver> submitted(const backend::Queue& queue,
                                                  const backend::Command& command) override {
    CallRecord call = describe(command);
    if (call.call == Call::Library && session_.event_times && !has_met_library_.exchange(true))
      hint("the work of cuBLAS and the other libraries has no estimate, so events leave it out");
    auto [work, pending] = add_call(call, &queue);
    return std::make_unique<CommandTimer>(session_, work, pending,
                                          call.call == Call::Kernel ? python_caller() : std::nullopt);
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

  std::optional<float> milliseconds_between(const backend::Marker& first, const backend::Marker& last) override {
    if (!session_.event_times) return std::nullopt;
    return float(session_.event_times->microseconds_between(identity(first), identity(last)) / 1000);
  }
  std::optional<int> clock_kilohertz() const override {
    return session_.event_times ? std::optional(int(session_.recorder.settings.gpu.clock / 1000)) : std::nullopt;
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

  /// Gives the number of the work, if it is any, and its place among the calls that events follow.
  std::pair<uint32_t, EventTimes::Pending*> add_call(CallRecord record, const backend::Queue* queue = nullptr,
                                                     const backend::Context* context = nullptr) {
    if (timeline_is_full_ && !session_.event_times) return {kNotOnTimeline, nullptr};
    std::lock_guard lock(mutex_);
    if (queue) record.stream = streams_[queue];
    if (context) record.subject = device_of(*context);
    EventTimes::Pending* pending = session_.event_times ? session_.event_times->add(record) : nullptr;
    if (++call_count_ > kMostCalls) stop_timeline();
    if (timeline_is_full_) return {kNotOnTimeline, pending};
    session_.recorder.add(record);
    return {record.is_work() ? work_count_++ : kNotOnTimeline, pending};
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
  std::atomic<bool> has_met_library_ = false;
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
  const char *gpu_name = std::getenv(profile::kGpuVariable), *sample = std::getenv(profile::kSampleVariable);
  Result<profile::Gpu> gpu = profile::find_gpu(gpu_name ? gpu_name : profile::kDefaultGpu);
  if (!gpu.ok()) return hint("not profiling: " + gpu.status().message());
  profile::profiler = new profile::Profiler(folder, {*gpu, sample ? std::strtoull(sample, nullptr, 10) : 0,
                                                     std::getenv(profile::kGpuTimeVariable) != nullptr});
  runtime::tool = profile::profiler;
  cpu::device_observer = profile::profiler;
  cpu::instrumentation_flag = profile::kProfileFlag;
}
