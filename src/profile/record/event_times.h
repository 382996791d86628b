// The times that a program's events would have on the GPU. Safe to use from many threads.
#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "profile/estimate/stream_clocks.h"

namespace heddle::profile {

/// A call's length is known only once the CPU has run it, so calls wait here until then.
class EventTimes {
 public:
  struct Pending {
    CallRecord call;
    std::optional<KernelSpan> span;  ///< Empty for work that has not ended.
  };

  explicit EventTimes(const Gpu& gpu) : clocks_(gpu) {}

  void add_stream(StreamRecord stream);
  /// For work, the result is valid until it is given to `finish`.
  Pending* add(const CallRecord& call);
  void finish(Pending& work, KernelSpan span);
  /// The CPU has reached both.
  double microseconds_between(uint64_t first_event, uint64_t last_event);

 private:
  void replay(const Pending& pending);

  std::mutex mutex_;
  StreamClocks clocks_;
  std::list<Pending> pending_;
};

}  // namespace heddle::profile
