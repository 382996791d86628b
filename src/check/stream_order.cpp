#include "check/stream_order.h"

#include "backend/errors.h"

namespace heddle::check {
namespace {

using backend::QueueKind;
using namespace std::chrono_literals;

constexpr size_t kMostRecentUses = 256;
/// How long later work holds back for work that may be waiting for it, and for work that no thread has taken.
constexpr auto kPatienceWithWaiting = 200ms, kPatienceWithUntaken = 2000ms;

bool is_known_before(const Work& earlier, const Work& later) {
  return earlier.known_at && earlier.known_at < later.tick;
}

bool is_before(const Work& earlier, const Work& later) {
  return is_known_before(earlier, later) || includes(later.clock, earlier);
}

/// A wait for a value can put work after what is submitted later.
bool is_released_by(const Work& earlier, const Work& later) {
  return later.type == Work::Type::Host ? later.tick < earlier.released_at : includes(earlier.clock, later);
}

/// Two kernels that have fences and share a flag are taken to order their other accesses by it.
bool share_flag(const Work& earlier, const Submission& later) {
  if (later.work->type == Work::Type::Host)
    return (earlier.has_fences || earlier.is_announced) && earlier.was_signalled;
  auto polls = [](const auto& entry) { return entry.second->type == FootprintKind::Atomic; };
  if (earlier.is_announced && std::ranges::any_of(later.uses, polls)) return true;
  return earlier.has_fences && std::ranges::any_of(later.uses, [&](const auto& entry) {
           const Use& use = *entry.second;
           return use.type == FootprintKind::Atomic &&
                  std::ranges::any_of(entry.first->recent_uses, [&](const auto& old) {
                    return old->work.get() == &earlier && old->type == use.type && old->bytes.first_common(use.bytes);
                  });
         });
}

const char* verb(const Use& use) {
  return use.type == FootprintKind::Read    ? "reads"
         : use.type == FootprintKind::Write ? "writes"
                                            : "atomically accesses";
}

}  // namespace

void merge(Clock& into, const Clock& from) {
  for (auto [stream, tick] : from) into[stream] = std::max(into[stream], tick);
}

bool includes(const Clock& clock, const Work& work) {
  auto seen = clock.find(work.stream);
  return seen != clock.end() && seen->second >= work.tick;
}

std::string Work::noun() const {
  switch (type) {
    case Type::Kernel: return "kernel " + quoted_name(kernel_symbol);
    case Type::Copy: return "a copy";
    case Type::Fill: return "a fill";
    case Type::Callback: return "a host function";
    case Type::Library: return "a library call";
    case Type::Free: return "a stream-ordered free";
    default: return "the host";
  }
}

Footprint& Submission::footprint(Object& object, const Place& place, FootprintKind type) {
  Use*& use = index_[{&object, place.file.data(), place.line, type}];
  if (!use)
    use = uses.emplace_back(object.shared_from_this(), std::make_shared<Use>(Use{work, place, type})).second.get();
  return use->bytes;
}

void StreamOrder::add_stream(const backend::Queue& queue, QueueKind kind, const backend::Context& context) {
  if (kind == QueueKind::NonBlocking || (!streams_.empty() && streams_[0]->context != &context))
    all_wait_for_legacy_ = false;
  by_queue_[&queue] = streams_.emplace_back(new Stream{uint32_t(streams_.size()), kind, &context}).get();
}

StreamOrder::Stream& StreamOrder::follow_implicit_order(const backend::Queue& queue) {
  Stream& stream = *by_queue_.at(&queue);
  for (uint32_t id : busy_) {
    const Stream& other = *streams_[id];
    if (other.context == stream.context && other.kind != stream.kind && other.kind != QueueKind::NonBlocking &&
        stream.kind != QueueKind::NonBlocking)
      merge(stream.clock, other.clock);
  }
  busy_.insert(stream.id);
  return stream;
}

std::shared_ptr<Submission> StreamOrder::submit(const backend::Queue& queue, Work work) {
  close_host_accesses();
  Stream& stream = follow_implicit_order(queue);
  work.tick = tick();
  Stream* branch = place_in_graph(stream, work);
  work.stream = (branch ? *branch : stream).id;
  stream.clock[work.stream] = work.tick;
  if (!branch) work.clock = stream.clock;
  work.may_overlap = branch || stream.kind != QueueKind::Legacy || !all_wait_for_legacy_;
  std::shared_ptr<Submission>& submission = submissions_.emplace_back(std::make_shared<Submission>(std::move(work)));
  streams_[submission->work->stream]->unknown.push_back(submission->work);
  ++unknown_count_;
  return submission;
}

Submission& StreamOrder::host_accesses() {
  if (!host_) host_ = std::make_shared<Submission>(Work{.type = Work::Type::Host, .tick = tick(), .has_ended = true});
  return *host_;
}

void StreamOrder::note_host_signal() {
  for (uint32_t id : busy_)
    for (const std::shared_ptr<Work>& work : streams_[id]->unknown) work->was_signalled = true;
}

void StreamOrder::start_callback(const Work& callback) {
  merge(before_callbacks_, callback.clock);
  has_started_callbacks_ = true;
}

void StreamOrder::learn_from_callbacks() {
  has_started_callbacks_ = false;
  learn(std::exchange(before_callbacks_, {}));
}

void StreamOrder::close_host_accesses() {
  if (!host_) return;
  submissions_.push_back(std::exchange(host_, nullptr));
  compare_ended_work();
}

void StreamOrder::record(const backend::Queue& queue, const backend::Marker& marker) {
  markers_[&marker] = follow_implicit_order(queue).clock;
}

void StreamOrder::await(const backend::Queue& queue, const backend::Marker& marker) {
  Stream& stream = *by_queue_.at(&queue);
  merge(stream.clock, markers_[&marker]);
  if (auto graph = launched_graphs_.find(std::this_thread::get_id()); graph != launched_graphs_.end())
    merge(graph->second.before, markers_[&marker]);
  busy_.insert(stream.id);
}

void StreamOrder::learn(const backend::Queue& queue) {
  const Stream& stream = *by_queue_.at(&queue);
  learn(Clock(stream.kind == QueueKind::Legacy ? follow_implicit_order(queue).clock : stream.clock));
}

void StreamOrder::learn(const backend::Marker& marker) { learn(markers_[&marker]); }

void StreamOrder::learn(const backend::Context& context) {
  Clock all;
  for (uint32_t id : busy_)
    if (streams_[id]->context == &context) merge(all, streams_[id]->clock);
  learn(all);
}

void StreamOrder::learn(const Clock& clock) {
  close_host_accesses();
  for (auto [id, latest] : clock) {
    for (auto& unknown = streams_[id]->unknown; !unknown.empty() && unknown.front()->tick <= latest;
         unknown.pop_front()) {
      unknown.front()->known_at = tick();
      --unknown_count_;
    }
  }
  // What the host knows comes before all later work, so clocks need not say it. That keeps them short.
  auto is_known = [&](const auto& entry) {
    const auto& unknown = streams_[entry.first]->unknown;
    return unknown.empty() || unknown.front()->tick > entry.second;
  };
  std::erase_if(busy_, [&](uint32_t id) {
    std::erase_if(streams_[id]->clock, is_known);
    return streams_[id]->clock.empty();
  });
}

void StreamOrder::start(Work& work) {
  for (auto since = std::chrono::steady_clock::now(); !submissions_.empty();) {
    std::shared_ptr<Work> oldest = submissions_.front()->work;
    if (oldest->tick >= work.tick || oldest->is_overtaken) break;
    ended_.wait_for(turn_, kPatienceWithWaiting / 4);
    auto now = std::chrono::steady_clock::now();
    if (oldest->has_ended || (oldest->has_started && !oldest->may_wait)) since = now;
    if (now - since > (oldest->has_started ? kPatienceWithWaiting : kPatienceWithUntaken)) oldest->is_overtaken = true;
  }
  work.has_started = true;
}

void StreamOrder::end(Work& work) {
  work.has_ended = true;
  compare_ended_work();
  ended_.notify_all();
}

void StreamOrder::finish() {
  close_host_accesses();
  Work last{.tick = tick()};
  start(last);
}

void StreamOrder::compare_ended_work() {
  for (; !submissions_.empty() && submissions_.front()->work->has_ended; submissions_.pop_front())
    compare(*submissions_.front());
}

void StreamOrder::compare(Submission& later) {
  const Work& work = *later.work;
  bool is_reported = false;
  // Workers that share a grid come upon its objects in any order.
  std::ranges::sort(later.uses, {}, [](const auto& entry) {
    const Use& use = *entry.second;
    return std::tuple(use.place.line, use.place.file, use.type, entry.first->address);
  });
  for (auto& [object, use] : later.uses) {
    use->bytes.compact();
    std::erase_if(object->recent_uses, [&](const auto& old) { return is_known_before(*old->work, work); });
    for (const std::shared_ptr<Use>& old : object->recent_uses) {
      if (is_reported || (old->type == use->type && use->type != FootprintKind::Write) || is_before(*old->work, work))
        continue;
      std::optional<uint64_t> offset = old->bytes.first_common(use->bytes);
      if (!offset || is_released_by(*old->work, work) || share_flag(*old->work, later)) continue;
      report(*object, *old, *use, *offset);
      is_reported = work.type != Work::Type::Host;
    }
  }
  if (work.type == Work::Type::Host) return;
  for (auto& [object, use] : later.uses) {
    std::vector<std::shared_ptr<Use>>& recent = object->recent_uses;
    std::erase_if(recent, [&](const auto& old) {
      return old->type == use->type && old->work != use->work && is_before(*old->work, work) &&
             old->bytes == use->bytes;
    });
    if (recent.size() == kMostRecentUses) recent.erase(recent.begin());
    recent.push_back(use);
    if (work.type == Work::Type::Free) object->drop_records();
  }
}

void StreamOrder::report(const Object& object, const Use& earlier, const Use& later, uint64_t offset) {
  const Work &first = *earlier.work, &second = *later.work;
  auto place_of = [](const Use& use) { return use.place ? use.place : use.work->place; };
  auto action = [&](const Use& use) { return use.work->noun() + " " + verb(use) + " byte " + std::to_string(offset); };
  bool is_host = second.type == Work::Type::Host;
  bool is_in_graph = !is_host && first.is_branch && second.is_branch;
  Finding finding{.kind = Kind::StreamRace, .other_side = first.place};
  auto note_launch = [&](const Use& use) {
    if (use.work->type == Work::Type::Kernel && use.place && use.work->place)
      finding.notes.push_back({use.work->noun() + " is launched here", use.work->place});
  };
  if (second.type == Work::Type::Free) {
    finding = {Kind::UseAfterFree,
               {first.noun() + " uses " + object.noun() + " that another stream may already have freed",
                place_of(earlier), action(earlier)},
               {{"nothing makes this free wait for it", second.place}}};
  } else {
    finding.what = {second.noun() + " " + verb(later) + " " + object.noun() + " that " + first.noun() +
                        (is_host       ? ""
                         : is_in_graph ? " in another branch of the graph"
                                       : " in another stream") +
                        " may still be using",
                    place_of(later), action(later)};
    note_launch(later);
    finding.notes.push_back({"nothing orders it after this access", place_of(earlier), action(earlier)});
  }
  note_launch(earlier);
  finding.notes.push_back(object.description());
  finding.help = is_host ? "wait for the stream, for an event in it or for the device before the access"
                 : is_in_graph
                     ? "add an edge between the two nodes, or in a capture an event between their streams"
                     : "record an event after the first and make the second's stream wait for it, or use one stream";
  reporter_.report(finding);
}

}  // namespace heddle::check
