// When a GPU would start and end the work that a program gives its streams.
#pragma once

#include <map>
#include <vector>

#include "profile/estimate/gpu.h"
#include "profile/recording.h"

namespace heddle::profile {

/// In microseconds.
struct Interval {
  double start = 0, end = 0;
};

struct KernelSpan {
  double microseconds = 0;
  double share = 0;  ///< Of the blocks that the GPU holds at once, from 0 to 1.
};

/// Takes a process's calls in order.
class StreamClocks {
 public:
  explicit StreamClocks(const Gpu& gpu) : gpu_(gpu) {}

  void add_stream(StreamRecord stream) { streams_.push_back({stream}); }
  /// Records, waits and synchronisations.
  void order(const CallRecord& call);
  /// `kernel` is read for `Call::Kernel`.
  Interval place(const CallRecord& call, KernelSpan kernel);
  /// When the event was last recorded.
  double time_of(uint64_t event) { return events_[event]; }
  /// Whether CUDA makes one wait for the other, unasked.
  bool are_ordered(uint32_t stream, uint32_t other) const;

 private:
  using Kind = StreamRecord::Kind;

  struct Stream : StreamRecord {
    double end = 0;
  };
  struct Device {
    double end = 0, legacy_end = 0, blocking_end = 0;
    std::map<Call, double> engine_ends;
    std::multimap<double, double> kernels;  ///< The end of each that may still be running, and its share of the SMs.
    double kernels_wait_until = 0;
  };

  double ready(uint32_t stream);
  void advance(uint32_t stream, double end);
  static Interval place_kernel(Device& device, double start, KernelSpan kernel);
  Interval place_transfer(Device& device, double start, const CallRecord& call) const;

  Gpu gpu_;
  double host_ = 0;
  std::vector<Stream> streams_;
  std::map<uint64_t, double> events_;
  std::map<uint64_t, Device> devices_;
};

}  // namespace heddle::profile
