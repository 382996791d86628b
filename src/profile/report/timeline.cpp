// The host is taken to be infinitely fast, so work starts as soon as its stream, its events and an engine allow. A
// device has one copy engine for each direction, and kernels run side by side while their blocks fit together.
#include "profile/report/timeline.h"

#include <algorithm>

namespace heddle::profile {
namespace {

constexpr double kMicroseconds = 1e6, kShortestWork = 2;

class Replay {
 public:
  Replay(const Profile& profile, const Process& process, Timeline& timeline, std::string prefix, int64_t origin)
      : profile_(profile),
        process_(process),
        timeline_(timeline),
        prefix_(std::move(prefix)),
        origin_(origin),
        stream_ends_(process.streams.size()) {}

  void run() {
    for (const CallRecord& call : process_.calls) {
      switch (call.call) {
        case Call::RecordEvent: advance(call.stream, events_[call.subject] = ready(call.stream)); break;
        case Call::AwaitEvent: advance(call.stream, std::max(ready(call.stream), events_[call.subject])); break;
        case Call::SynchronizeEvent: host_ = std::max(host_, events_[call.subject]); break;
        case Call::SynchronizeStream: host_ = ready(call.stream); break;
        case Call::SynchronizeDevice: host_ = std::max(host_, devices_[call.subject].end); break;
        case Call::TooMany: timeline_.is_cut_short = true; break;
        default: add_work(call);
      }
    }
  }

 private:
  using Kind = StreamRecord::Kind;

  struct Device {
    double end = 0, legacy_end = 0, blocking_end = 0;
    std::map<Call, double> engine_ends;
    std::multimap<double, double> kernels;  ///< The end of each that may still be running, and its share of the SMs.
    double kernels_wait_until = 0;
  };

  Device& device_of(uint32_t stream) { return devices_[process_.streams[stream].device]; }

  double ready(uint32_t stream) {
    Kind kind = process_.streams[stream].kind;
    const Device& device = device_of(stream);
    return std::max({host_, stream_ends_[stream],
                     kind == Kind::Legacy     ? device.blocking_end
                     : kind == Kind::Blocking ? device.legacy_end
                                              : 0});
  }

  void advance(uint32_t stream, double end) {
    Device& device = device_of(stream);
    stream_ends_[stream] = end;
    device.end = std::max(device.end, end);
    if (process_.streams[stream].kind == Kind::Legacy) device.legacy_end = end;
    if (process_.streams[stream].kind == Kind::Blocking) device.blocking_end = std::max(device.blocking_end, end);
  }

  Interval place_kernel(Device& device, double start, const Launch& launch) const {
    const Gpu& gpu = profile_.gpu;
    Demand demand(gpu, launch.total);
    auto blocks = double(launch.shape.blocks());
    double seconds = std::max({demand.memory, demand.shared, demand.arithmetic, demand.issue}) /
                     double(std::max<uint64_t>(launch.runs, 1));
    double length = kShortestWork + seconds * kMicroseconds / std::min(1.0, blocks / gpu.sms);
    double share = std::min(1.0, blocks / (gpu.sms * std::max(profile_.occupancy(launch).blocks_per_sm, 1U)));

    // Keep the kernels that leave room, counting back from the last to end, and wait for the others.
    double taken = share;
    auto kept = device.kernels.end();
    while (kept != device.kernels.begin() && (taken += std::prev(kept)->second) <= 1) --kept;
    if (kept != device.kernels.begin()) device.kernels_wait_until = std::prev(kept)->first;
    device.kernels.erase(device.kernels.begin(), kept);
    start = std::max(start, device.kernels_wait_until);
    device.kernels.emplace(start + length, share);
    return {start, start + length};
  }

  Interval place_transfer(Device& device, double start, const CallRecord& call) const {
    bool crosses_link = call.call == Call::CopyToDevice || call.call == Call::CopyToHost;
    double rate =
        crosses_link ? profile_.gpu.link_bytes : profile_.gpu.memory_bytes / (call.call == Call::Fill ? 1 : 2);
    double& engine_end = device.engine_ends[call.call];
    start = std::max(start, engine_end);
    engine_end = start + kShortestWork + double(call.subject) / rate * kMicroseconds;
    return {start, engine_end};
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
      const Launch& launch = profile_.launches[done->second.launch];
      span.name = profile_.kernels[launch.kernel].name;
      span.modelled = place_kernel(device_of(call.stream), ready(call.stream), launch);
    } else {
      span.modelled = place_transfer(device_of(call.stream), ready(call.stream), call);
    }
    advance(call.stream, span.modelled.end);
    if (call.is_pageable) {
      host_ = span.modelled.end;
      span.name += " (pageable)";
    }
    timeline_.spans.push_back(std::move(span));
  }

  const Profile& profile_;
  const Process& process_;
  Timeline& timeline_;
  std::string prefix_;
  int64_t origin_;
  double host_ = 0;
  uint32_t work_ = 0, named_streams_ = 0;
  std::vector<double> stream_ends_;
  std::map<uint64_t, double> events_;
  std::map<uint64_t, Device> devices_;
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
