// Streams and events, and the capture of a stream's work into a graph.
#pragma once

#include "runtime/runtime.h"

namespace heddle::runtime {

/// What a graph's edges carry, by the node that each comes from. An edge that is not here is plain.
using EdgeData = std::map<const Node*, cudaGraphEdgeData>;

struct Stream {
  Context& context;
  std::shared_ptr<backend::Queue> queue;
  backend::QueueKind kind;
  int priority = 0;
  uint64_t id = 0;
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
  std::shared_ptr<Capture> capture;
  std::vector<Node*> frontier;  ///< What the next captured node will depend on.
  EdgeData frontier_data;
  std::vector<cudaGraphEdgeData> frontier_edges;  ///< What `cudaStreamGetCaptureInfo` points at.
};
using StreamRef = std::shared_ptr<Stream>;

struct Event {
  Context& context;
  std::shared_ptr<backend::Marker> marker;
  unsigned flags = 0;
  /// Where it was last recorded, if that was during a capture.
  std::shared_ptr<Capture> capture;
  std::vector<Node*> frontier;
  EdgeData frontier_data;
};
using EventRef = std::shared_ptr<Event>;

struct Capture {
  uint64_t id = 0;
  cudaStreamCaptureMode mode{};
  const ThreadState* thread = nullptr;
  std::shared_ptr<Graph> graph;
  std::vector<StreamRef> streams;  ///< The first began it. Empty once it has ended.
  bool is_invalid = false;
};

Result<StreamRef> create_stream(Call& call, Context& context, backend::QueueKind kind, int priority);
/// Knows the three spellings of a default stream.
Result<StreamRef> find_stream(Call& call, cudaStream_t handle);
/// Like `find_stream`, for a call that adds work or waits: that may break the rules of capture.
Result<StreamRef> use_stream(Call& call, cudaStream_t handle);
Status destroy_stream(Call& call, cudaStream_t handle);

/// Queues a command, or adds it to the graph that is being captured.
Status enqueue(Call& call, Stream& stream, backend::Command command);
/// With `wait` false, only asks.
Status finish_stream(Call& call, Stream& stream, bool wait);

Result<Event*> create_event(Call& call, unsigned flags);
/// An `external` record or wait is captured as a node, and any other as edges.
Status record_event(Call& call, const EventRef& event, Stream& stream, bool external);
Status wait_for_event(Call& call, const StreamRef& stream, const EventRef& event, bool external);
Status finish_event(Call& call, Event& event, bool wait);
Result<float> elapsed_milliseconds(Event& start, Event& end);

Status begin_capture(Call& call, const StreamRef& stream, cudaStreamCaptureMode mode, std::shared_ptr<Graph> graph);
Result<Graph*> end_capture(Call& call, Stream& stream);
Result<cudaStreamCaptureStatus> capture_status(Call& call, Stream& stream);
void extend_frontier(Stream& stream, const std::vector<Node*>& nodes, const EdgeData& data);
/// Fails the capture and the call.
Status invalidate(Capture& capture, cudaError_t code, const std::string& reason);
/// For a call that a graph could not replay. It fails where the capture modes forbid that.
Status check_uncapturable_call(Call& call, const char* action);
/// For a call that waits for the whole context.
Status check_no_capture(Call& call, const Context& context);
void abandon_captures(Call& call, const Context& context);

}  // namespace heddle::runtime
