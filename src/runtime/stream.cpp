#include "runtime/stream.h"

#include <algorithm>

#include "runtime/graph.h"

namespace heddle::runtime {
namespace {

using backend::QueueKind;

Result<StreamRef> per_thread_stream(Call& call) {
  auto& streams = call.thread.own_streams;
  std::erase_if(streams, [](const auto& entry) { return entry.first.expired(); });
  for (const auto& [legacy, stream] : streams)
    if (legacy.lock() == call.context().legacy_stream) return stream;
  HEDDLE_ASSIGN(StreamRef stream, create_stream(call, call.context(), QueueKind::Blocking, 0));
  return streams.emplace_back(call.context().legacy_stream, stream).second;
}

/// A capture that the legacy stream would have to wait for, or null.
Capture* blocking_capture(Call& call, const Stream& stream) {
  if (stream.kind != QueueKind::Legacy) return nullptr;
  for (const auto& capture : call.runtime.captures)
    for (const StreamRef& member : capture->streams)
      if (&member->context == &stream.context && member->kind == QueueKind::Blocking) return capture.get();
  return nullptr;
}

bool is_active(const std::shared_ptr<Capture>& capture) { return capture && !capture->streams.empty(); }

/// Takes the capture by value because it lets go of the other references.
void dissolve(Call& call, std::shared_ptr<Capture> capture) {  // NOLINT(performance-unnecessary-value-param)
  for (const StreamRef& stream : std::exchange(capture->streams, {})) {
    stream->capture.reset();
    stream->frontier.clear();
    stream->frontier_data.clear();
  }
  capture->graph.reset();
  std::erase(call.runtime.captures, capture);
}

/// Whether the stream that began a capture has waited for all the work of the others.
bool is_joined(const Capture& capture) {
  std::set<const Node*> awaited;
  for (std::vector<Node*> pending = capture.streams.front()->frontier; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (awaited.insert(node).second)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(capture.streams, [&](const StreamRef& stream) {
    return std::ranges::all_of(stream->frontier, [&](const Node* node) { return awaited.contains(node); });
  });
}

}  // namespace

Result<StreamRef> create_stream(Call& call, Context& context, QueueKind kind, int priority) {
  priority = std::clamp(priority, context.device.backend->greatest_priority(), 0);
  HEDDLE_ASSIGN(auto queue, context.backend->create_queue(kind, priority));
  return std::make_shared<Stream>(Stream{context, std::move(queue), kind, priority, ++call.runtime.last_id});
}

Result<StreamRef> find_stream(Call& call, cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (!handle && call.thread.null_stream_is_per_thread))
    return per_thread_stream(call);
  if (handle == cudaStreamLegacy || !handle) return call.context().legacy_stream;
  return call.runtime.streams.find(handle);
}

Result<StreamRef> use_stream(Call& call, cudaStream_t handle) {
  HEDDLE_ASSIGN(StreamRef stream, find_stream(call, handle));
  if (Capture* capture = blocking_capture(call, *stream))
    return invalidate(*capture, cudaErrorStreamCaptureImplicit,
                      "the default stream was used while a blocking stream was being captured");
  HEDDLE_TRY(require(!stream->capture || !stream->capture->is_invalid, cudaErrorStreamCaptureInvalidated));
  return stream;
}

Status destroy_stream(Call& call, cudaStream_t handle) {
  HEDDLE_ASSIGN(StreamRef stream, call.runtime.streams.find(handle));
  if (stream->capture && stream->capture->streams.front() == stream) dissolve(call, stream->capture);
  return call.runtime.streams.remove(handle);
}

Status enqueue(Call& call, Stream& stream, backend::Command command) {
  if (stream.capture) return capture_node(call, stream, std::move(command));
  return call.unlocked([&] { return stream.queue->submit(std::move(command)); });
}

Status finish_stream(Call& call, Stream& stream, bool wait) {
  if (stream.capture)
    return invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported,
                      "a stream was synchronised or queried while it was being captured");
  HEDDLE_TRY(check_uncapturable_call(call, "a stream was synchronised or queried"));
  return call.unlocked([&] { return wait ? stream.queue->synchronize() : stream.queue->query(); });
}

Result<Event*> create_event(Call& call, unsigned flags) {
  HEDDLE_TRY(require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)));
  HEDDLE_TRY(require(!(flags & cudaEventInterprocess) || (flags & cudaEventDisableTiming)));
  HEDDLE_ASSIGN(auto marker, call.context().backend->create_marker(flags));
  return call.runtime.events.add(std::make_shared<Event>(Event{call.context(), std::move(marker), flags}),
                                 &call.context());
}

Status record_event(Call& call, const EventRef& event, Stream& stream, bool external) {
  if (&event->context != &stream.context)
    return refuse(cudaErrorInvalidResourceHandle, "an event was recorded in a stream of another device");
  if (external) return stream.capture ? capture_node(call, stream, RecordEvent{event}) : fail(cudaErrorIllegalState);
  event->capture = stream.capture;
  event->frontier = stream.frontier;
  event->frontier_data = stream.frontier_data;
  return stream.capture ? Status() : stream.queue->record(*event->marker);
}

Status wait_for_event(Call& call, const StreamRef& stream, const EventRef& event, bool external) {
  if (external) return stream->capture ? capture_node(call, *stream, WaitForEvent{event}) : fail(cudaErrorIllegalState);
  if (!event->capture && !stream->capture) return stream->queue->wait(*event->marker);
  if (!event->capture) {
    if (event->marker->query().ok()) return {};
    return invalidate(*stream->capture, cudaErrorStreamCaptureIsolation,
                      "a stream that is being captured waited for work outside the capture");
  }
  HEDDLE_TRY(require(is_active(event->capture)));
  Capture& capture = *event->capture;
  if (stream->kind == QueueKind::Legacy)
    return invalidate(capture, cudaErrorStreamCaptureImplicit, "the default stream waited for a captured event");
  if (stream->capture && stream->capture != event->capture) {
    stream->capture->is_invalid = true;
    return invalidate(capture, cudaErrorStreamCaptureMerge,
                      "a stream that is being captured waited for an event of another capture");
  }
  if (!std::exchange(stream->capture, event->capture)) capture.streams.push_back(stream);
  extend_frontier(*stream, event->frontier, event->frontier_data);
  return {};
}

Status finish_event(Call& call, Event& event, bool wait) {
  if (is_active(event.capture))
    return invalidate(*event.capture, cudaErrorCapturedEvent, "a captured event was synchronised or queried");
  HEDDLE_TRY(require(!event.capture));
  HEDDLE_TRY(check_uncapturable_call(call, "an event was synchronised or queried"));
  return call.unlocked([&] { return wait ? event.marker->synchronize() : event.marker->query(); });
}

Result<float> elapsed_milliseconds(Event& start, Event& end) {
  HEDDLE_TRY(require(!((start.flags | end.flags) & cudaEventDisableTiming) && &start.context == &end.context,
                     cudaErrorInvalidResourceHandle));
  HEDDLE_TRY(require(!is_active(start.capture) && !is_active(end.capture), cudaErrorCapturedEvent));
  HEDDLE_TRY(require(!start.capture && !end.capture));
  return end.marker->milliseconds_since(*start.marker);
}

Status begin_capture(Call& call, const StreamRef& stream, cudaStreamCaptureMode mode, std::shared_ptr<Graph> graph) {
  HEDDLE_TRY(require(unsigned(mode) <= cudaStreamCaptureModeRelaxed));
  if (stream->kind == QueueKind::Legacy)
    return refuse(cudaErrorStreamCaptureUnsupported,
                  "the default stream cannot be captured; make one with cudaStreamCreate");
  HEDDLE_TRY(require(!stream->capture, cudaErrorIllegalState));
  if (!graph) graph = std::make_shared<Graph>();
  stream->capture = std::make_shared<Capture>(Capture{++call.runtime.last_id, mode, &call.thread, graph, {stream}});
  call.runtime.captures.push_back(stream->capture);
  return {};
}

Result<Graph*> end_capture(Call& call, Stream& stream) {
  HEDDLE_TRY(require(bool(stream.capture), cudaErrorIllegalState));
  Capture& capture = *stream.capture;
  if (capture.streams.front().get() != &stream)
    return invalidate(capture, cudaErrorStreamCaptureUnmatched, "a capture must end in the stream that began it");
  if (capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != &call.thread)
    return invalidate(capture, cudaErrorStreamCaptureWrongThread, "a capture must end on the thread that began it");
  Status status = require(!capture.is_invalid, cudaErrorStreamCaptureInvalidated);
  if (status.ok() && !is_joined(capture))
    status = refuse(cudaErrorStreamCaptureUnjoined,
                    "a capture ended before its first stream had waited for the others; join them with events");
  std::shared_ptr<Graph> graph = capture.graph;
  dissolve(call, stream.capture);
  HEDDLE_TRY(status);
  return call.runtime.graphs.add(graph, &stream.context);
}

Result<cudaStreamCaptureStatus> capture_status(Call& call, Stream& stream) {
  HEDDLE_TRY(require(!blocking_capture(call, stream), cudaErrorStreamCaptureImplicit));
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

void extend_frontier(Stream& stream, const std::vector<Node*>& nodes, const EdgeData& data) {
  for (Node* node : nodes) {
    bool is_new = !std::ranges::count(stream.frontier, node);
    if (is_new) stream.frontier.push_back(node);
    if (is_new && data.contains(node)) stream.frontier_data[node] = data.at(node);
    // Of two waits for one node, the plain one lasts longer.
    if (!data.contains(node)) stream.frontier_data.erase(node);
  }
}

Status invalidate(Capture& capture, cudaError_t code, const std::string& reason) {
  capture.is_invalid = true;
  return refuse(code, reason);
}

Status check_uncapturable_call(Call& call, const char* action) {
  Status status;
  cudaStreamCaptureMode own_mode = call.thread.capture_mode;
  for (const auto& capture : call.runtime.captures) {
    bool forbids = capture->thread == &call.thread
                       ? capture->mode != cudaStreamCaptureModeRelaxed && own_mode != cudaStreamCaptureModeRelaxed
                       : capture->mode == cudaStreamCaptureModeGlobal && own_mode == cudaStreamCaptureModeGlobal;
    if (forbids)
      status = invalidate(*capture, cudaErrorStreamCaptureUnsupported,
                          std::string(action) + " during a stream capture, and a graph cannot repeat that");
  }
  return status;
}

Status check_no_capture(Call& call, const Context& context) {
  Status status;
  for (const auto& capture : call.runtime.captures)
    if (&capture->streams.front()->context == &context)
      status = invalidate(*capture, cudaErrorStreamCaptureUnsupported,
                          "the device was synchronised during a stream capture");
  return status;
}

void abandon_captures(Call& call, const Context& context) {
  for (const auto& capture : std::vector(call.runtime.captures))
    if (&capture->streams.front()->context == &context) dissolve(call, capture);
}

}  // namespace heddle::runtime
