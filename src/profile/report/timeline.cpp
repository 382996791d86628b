#include "profile/report/timeline.h"

#include <algorithm>

#include "profile/estimate/rates.h"

namespace heddle::profile {
namespace {

class Replay {
 public:
  Replay(const Profile& profile, const Process& process, Timeline& timeline, std::string prefix, int64_t origin)
      : profile_(profile),
        process_(process),
        timeline_(timeline),
        prefix_(std::move(prefix)),
        origin_(origin),
        clocks_(profile.gpu) {}

  void run() {
    for (const StreamRecord& stream : process_.streams) clocks_.add_stream(stream);
    for (const CallRecord& call : process_.calls) {
      timeline_.is_cut_short |= call.call == Call::TooMany;
      call.is_work() ? add_work(call) : clocks_.order(call);
    }
  }

 private:
  using Kind = StreamRecord::Kind;

  KernelSpan span_of(const Launch& launch) const {
    if (launch.estimate) return {launch.estimate->microseconds, launch.estimate->share};
    double seconds = Demand(profile_.gpu, launch.total).sum() / double(std::max<uint64_t>(launch.runs, 1));
    return {kLaunchMicroseconds + seconds * 1e6, 1};
  }

  uint32_t track_of(uint32_t stream) {
    auto [track, is_new] = tracks_.try_emplace(stream, timeline_.tracks.size());
    if (!is_new) return track->second;
    const StreamRecord& record = process_.streams[stream];
    std::string device = record.device ? "device " + std::to_string(record.device) + ", " : "";
    timeline_.tracks.push_back(
        prefix_ + device +
        (record.kind == Kind::Legacy ? "default stream" : "stream " + std::to_string(++named_streams_)));
    return track->second;
  }

  void add_work(const CallRecord& call) {
    constexpr const char* kNames[] = {"kernel", "copy to device", "copy to host", "copy on device",
                                      "memset", "library call",   "host function"};
    auto done = process_.done.find(work_++);
    if (done == process_.done.end()) return;
    auto since_origin = [&](int64_t nanoseconds) { return double(nanoseconds - origin_) / 1000; };
    Span span{call.call, kNames[size_t(call.call)], track_of(call.stream), call.subject};
    span.on_cpu = {since_origin(done->second.start_nanoseconds), since_origin(done->second.end_nanoseconds)};
    if (done->second.launch != kNoLaunch) {
      span.launch = &profile_.launches[done->second.launch];
      span.name = profile_.kernels[span.launch->kernel].name;
    }
    span.modelled = clocks_.place(call, span.launch ? span_of(*span.launch) : KernelSpan());
    if (call.is_pageable) span.name += " (pageable)";
    timeline_.spans.push_back(std::move(span));
  }

  const Profile& profile_;
  const Process& process_;
  Timeline& timeline_;
  std::string prefix_;
  int64_t origin_;
  StreamClocks clocks_;
  uint32_t work_ = 0, named_streams_ = 0;
  std::map<uint32_t, uint32_t> tracks_;
};

}  // namespace

Timeline lay_out_timeline(const Profile& profile) {
  int64_t origin = INT64_MAX;
  for (const Process& process : profile.processes)
    for (const auto& [work, done] : process.done) origin = std::min(origin, done.start_nanoseconds);
  Timeline timeline;
  for (size_t index = 0; index < profile.processes.size(); ++index) {
    std::string prefix = profile.processes.size() > 1 ? "process " + std::to_string(index + 1) + ", " : "";
    Replay(profile, profile.processes[index], timeline, prefix, origin).run();
  }
  return timeline;
}

}  // namespace heddle::profile
