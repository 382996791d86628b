// The host is taken to be infinitely fast, so work starts as soon as its stream, its events and an engine allow. A
// device has one copy engine for each direction, and kernels run side by side while their blocks fit together.
#include "profile/estimate/stream_clocks.h"

#include <algorithm>

namespace heddle::profile {
namespace {

constexpr double kMicroseconds = 1e6, kShortestWork = 2;

}  // namespace

void StreamClocks::order(const CallRecord& call) {
  switch (call.call) {
    case Call::RecordEvent: return advance(call.stream, events_[call.subject] = ready(call.stream));
    case Call::AwaitEvent: return advance(call.stream, std::max(ready(call.stream), events_[call.subject]));
    case Call::SynchronizeEvent: host_ = std::max(host_, events_[call.subject]); return;
    case Call::SynchronizeStream: host_ = ready(call.stream); return;
    case Call::SynchronizeDevice: host_ = std::max(host_, devices_[call.subject].end); return;
    default: return;
  }
}

Interval StreamClocks::place(const CallRecord& call, KernelSpan kernel) {
  Device& device = devices_[streams_[call.stream].device];
  double start = ready(call.stream);
  Interval span = call.call == Call::Kernel ? place_kernel(device, start, kernel) : place_transfer(device, start, call);
  advance(call.stream, span.end);
  if (call.is_pageable) host_ = span.end;
  return span;
}

bool StreamClocks::are_ordered(uint32_t stream, uint32_t other) const {
  const Stream &a = streams_[stream], &b = streams_[other];
  return stream == other || (a.device == b.device && (a.kind == Kind::Legacy || b.kind == Kind::Legacy) &&
                             a.kind != Kind::NonBlocking && b.kind != Kind::NonBlocking);
}

double StreamClocks::ready(uint32_t stream) {
  const Stream& own = streams_[stream];
  const Device& device = devices_[own.device];
  return std::max({host_, own.end,
                   own.kind == Kind::Legacy     ? device.blocking_end
                   : own.kind == Kind::Blocking ? device.legacy_end
                                                : 0});
}

void StreamClocks::advance(uint32_t stream, double end) {
  Stream& own = streams_[stream];
  Device& device = devices_[own.device];
  own.end = end;
  device.end = std::max(device.end, end);
  if (own.kind == Kind::Legacy) device.legacy_end = end;
  if (own.kind == Kind::Blocking) device.blocking_end = std::max(device.blocking_end, end);
}

Interval StreamClocks::place_kernel(Device& device, double start, KernelSpan kernel) {
  // Keep the kernels that leave room, counting back from the last to end, and wait for the others.
  double taken = kernel.share;
  auto kept = device.kernels.end();
  while (kept != device.kernels.begin() && (taken += std::prev(kept)->second) <= 1) --kept;
  if (kept != device.kernels.begin()) device.kernels_wait_until = std::prev(kept)->first;
  device.kernels.erase(device.kernels.begin(), kept);
  start = std::max(start, device.kernels_wait_until);
  device.kernels.emplace(start + kernel.microseconds, kernel.share);
  return {start, start + kernel.microseconds};
}

Interval StreamClocks::place_transfer(Device& device, double start, const CallRecord& call) const {
  bool crosses_link = call.call == Call::CopyToDevice || call.call == Call::CopyToHost;
  double rate = crosses_link ? gpu_.link_bytes : gpu_.memory_bytes / (call.call == Call::Fill ? 1 : 2);
  double& engine_end = device.engine_ends[call.call];
  start = std::max(start, engine_end);
  engine_end = start + kShortestWork + double(call.subject) / rate * kMicroseconds;
  return {start, engine_end};
}

}  // namespace heddle::profile
