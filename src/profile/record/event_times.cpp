#include "profile/record/event_times.h"

#include <algorithm>
#include <set>

namespace heddle::profile {

void EventTimes::add_stream(StreamRecord stream) {
  std::lock_guard lock(mutex_);
  clocks_.add_stream(stream);
}

EventTimes::Pending* EventTimes::add(const CallRecord& call) {
  std::lock_guard lock(mutex_);
  for (; !pending_.empty() && pending_.front().span; pending_.pop_front()) replay(pending_.front());
  return &pending_.emplace_back(Pending{call, call.is_work() ? std::nullopt : std::optional(KernelSpan())});
}

void EventTimes::finish(Pending& work, KernelSpan span) {
  std::lock_guard lock(mutex_);
  work.span = span;
}

void EventTimes::replay(const Pending& pending) {
  if (pending.call.is_work())
    clocks_.place(pending.call, *pending.span);
  else
    clocks_.order(pending.call);
}

// Work that is still under way in another stream is passed over, and so is all that must follow it.
double EventTimes::microseconds_between(uint64_t first_event, uint64_t last_event) {
  std::lock_guard lock(mutex_);
  std::set<uint32_t> held_streams;
  std::set<uint64_t> held_events;
  std::erase_if(pending_, [&](const Pending& pending) {
    const CallRecord& call = pending.call;
    auto holds = [&](uint32_t held) { return clocks_.are_ordered(call.stream, held); };
    bool is_in_stream = call.call <= Call::AwaitEvent;
    if (is_in_stream && (!pending.span || std::ranges::any_of(held_streams, holds) ||
                         (call.call == Call::AwaitEvent && held_events.contains(call.subject)))) {
      held_streams.insert(call.stream);
      if (call.call == Call::RecordEvent) held_events.insert(call.subject);
      return false;
    }
    replay(pending);
    return true;
  });
  return clocks_.time_of(last_event) - clocks_.time_of(first_event);
}

}  // namespace heddle::profile
