// The order that comes of streams that write values and wait for them.
//
// It cannot be known at submission, since a wait often comes before the write that ends it. So when a wait ends, the
// clocks of all that follows it are brought forward.
#include "check/stream_order.h"

namespace heddle::check {

void StreamOrder::announce(const Work& write) {
  for (auto [id, latest] : write.clock)
    for (const std::shared_ptr<Work>& work : streams_[id]->unknown) work->is_announced |= work->tick <= latest;
}

void StreamOrder::write_value(const Work& write, const backend::ValueStep& step) {
  auto& [value, before] = written_values_[step.address];
  value = step.value;
  merge(before, write.clock);
}

void StreamOrder::release(const Work& wait, const backend::ValueStep& step) {
  auto written = written_values_.find(step.address);
  bool is_by_stream = written != written_values_.end() && step.is_met_by(written->second.first);
  Clock before = is_by_stream ? written->second.second : Clock();
  // Otherwise the writer is unknown, and may be the host or any work that has started.
  for (const auto& stream : streams_)
    for (const std::shared_ptr<Work>& work : stream->unknown)
      if (!is_by_stream && work->has_started) merge(before, work->clock);

  auto bring_forward = [&](Clock& clock) {
    if (includes(clock, wait)) merge(clock, before);
  };
  for (const auto& stream : streams_) bring_forward(stream->clock);
  for (auto& [marker, clock] : markers_) bring_forward(clock);
  for (const std::shared_ptr<Submission>& submission : submissions_) {
    Work& work = *submission->work;
    if (!is_by_stream && includes(work.clock, wait)) work.released_at = tick();
    bring_forward(work.clock);
  }
}

}  // namespace heddle::check
