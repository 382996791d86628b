// The calls on streams, events and capture.
#include "runtime/calls/calls.h"
#include "runtime/graph_edges.h"

namespace heddle::runtime::calls {
namespace {

/// They only tune a stream's work, so they are kept and not applied.
bool is_stream_attribute(cudaStreamAttrID attribute) {
  return attribute == cudaLaunchAttributeAccessPolicyWindow || attribute == cudaLaunchAttributeSynchronizationPolicy ||
         attribute == cudaLaunchAttributePriority || attribute == cudaLaunchAttributeMemSyncDomain ||
         attribute == cudaLaunchAttributeMemSyncDomainMap;
}

}  // namespace

Status StreamCreate(Call& call, cudaStream_t* stream) {
  return StreamCreateWithPriority(call, stream, cudaStreamDefault, 0);
}

Status StreamCreateWithFlags(Call& call, cudaStream_t* stream, unsigned flags) {
  return StreamCreateWithPriority(call, stream, flags, 0);
}

Status StreamCreateWithPriority(Call& call, cudaStream_t* stream, unsigned flags, int priority) {
  HEDDLE_TRY(require(stream && flags <= cudaStreamNonBlocking));
  auto kind = flags ? backend::QueueKind::NonBlocking : backend::QueueKind::Blocking;
  HEDDLE_ASSIGN(StreamRef created, create_stream(call, call.context(), kind, priority));
  return store(stream, call.runtime.streams.add(created, &call.context()));
}

Status StreamDestroy(Call& call, cudaStream_t stream) { return destroy_stream(call, stream); }

Status StreamGetFlags(Call& call, cudaStream_t stream, unsigned* flags) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  return store(flags, found->kind == backend::QueueKind::NonBlocking);
}

Status StreamGetPriority(Call& call, cudaStream_t stream, int* priority) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  return store(priority, found->priority);
}

Status StreamGetId(Call& call, cudaStream_t stream, unsigned long long* id) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  return store(id, found->id);
}

Status StreamGetDevice(Call& call, cudaStream_t stream, int* device) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  return store(device, found->context.device.ordinal);
}

Status StreamGetAttribute(Call& call, cudaStream_t stream, cudaStreamAttrID attr, cudaStreamAttrValue* value) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  HEDDLE_TRY(require(is_stream_attribute(attr)));
  if (attr == cudaStreamAttributePriority) found->attributes[attr].priority = found->priority;
  return store(value, found->attributes[attr]);
}

Status StreamSetAttribute(Call& call, cudaStream_t stream, cudaStreamAttrID attr, const cudaStreamAttrValue* value) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  HEDDLE_TRY(require(value && is_stream_attribute(attr)));
  if (attr == cudaStreamAttributePriority)
    found->priority = std::clamp(value->priority, found->context.device.backend->greatest_priority(), 0);
  return store(&found->attributes[attr], *value);
}

Status StreamCopyAttributes(Call& call, cudaStream_t dst, cudaStream_t src) {
  HEDDLE_ASSIGN(StreamRef to, find_stream(call, dst));
  HEDDLE_ASSIGN(StreamRef from, find_stream(call, src));
  return store(&to->attributes, from->attributes);
}

Status StreamSynchronize(Call& call, cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  return finish_stream(call, *found, true);
}

Status StreamQuery(Call& call, cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  return finish_stream(call, *found, false);
}

Status StreamWaitEvent(Call& call, cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
  HEDDLE_TRY(require(flags <= cudaEventWaitExternal));
  return wait_for_event(call, found, marked, flags);
}

Status StreamAddCallback(Call& call, cudaStream_t stream, cudaStreamCallback_t callback, void* userData,
                         unsigned flags) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_TRY(require(callback && flags == 0));
  return enqueue(call, *found, backend::HostCall{nullptr, callback, stream, userData});
}

Status LaunchHostFunc(Call& call, cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_TRY(require(fn));
  return enqueue(call, *found, backend::HostCall{.function = fn, .data = userData});
}

Status EventCreate(Call& call, cudaEvent_t* event) { return EventCreateWithFlags(call, event, cudaEventDefault); }

Status EventCreateWithFlags(Call& call, cudaEvent_t* event, unsigned flags) {
  HEDDLE_TRY(require(event));
  return store(event, create_event(call, flags));
}

Status EventDestroy(Call& call, cudaEvent_t event) { return call.runtime.events.remove(event); }

Status EventRecord(Call& call, cudaEvent_t event, cudaStream_t stream) {
  return EventRecordWithFlags(call, event, stream, cudaEventRecordDefault);
}

Status EventRecordWithFlags(Call& call, cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
  HEDDLE_TRY(require(flags <= cudaEventRecordExternal));
  return record_event(call, marked, *found, flags);
}

Status EventQuery(Call& call, cudaEvent_t event) {
  HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
  return finish_event(call, *marked, false);
}

Status EventSynchronize(Call& call, cudaEvent_t event) {
  HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
  return finish_event(call, *marked, true);
}

Status EventElapsedTime(Call& call, float* ms, cudaEvent_t start, cudaEvent_t end) {
  HEDDLE_TRY(require(ms));
  HEDDLE_ASSIGN(EventRef first, call.runtime.events.find(start));
  HEDDLE_ASSIGN(EventRef last, call.runtime.events.find(end));
  return store(ms, elapsed_milliseconds(*first, *last));
}

Status StreamBeginCapture(Call& call, cudaStream_t stream, cudaStreamCaptureMode mode) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  return begin_capture(call, found, mode, nullptr);
}

Status StreamBeginCaptureToGraph(Call& call, cudaStream_t stream, cudaGraph_t graph,
                                 const cudaGraphNode_t* dependencies, const cudaGraphEdgeData* edgeData, size_t count,
                                 cudaStreamCaptureMode mode) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  HEDDLE_ASSIGN(auto target, find_graph(call, graph));
  HEDDLE_ASSIGN(auto frontier, find_nodes(call, *target, dependencies, count));
  HEDDLE_ASSIGN(EdgeData data, read_edge_data(frontier, edgeData, true));
  HEDDLE_TRY(begin_capture(call, found, mode, target));
  extend_frontier(*found, frontier, data);
  return {};
}

Status StreamEndCapture(Call& call, cudaStream_t stream, cudaGraph_t* graph) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  if (graph) *graph = nullptr;
  HEDDLE_ASSIGN(Graph * captured, end_capture(call, *found));
  return graph ? store(graph, captured) : Status();
}

Status StreamIsCapturing(Call& call, cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return StreamGetCaptureInfo(call, stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

Status StreamGetCaptureInfo(Call& call, cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                            cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                            const cudaGraphEdgeData** edgeData, size_t* count) {
  HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
  HEDDLE_TRY(store(status, capture_status(call, *found)));
  if (*status != cudaStreamCaptureStatusActive) return {};
  HEDDLE_TRY(require(!dependencies || edgeData || found->frontier_data.empty(), cudaErrorLossyQuery));
  if (id) *id = found->capture->id;
  if (graph) *graph = reinterpret_cast<cudaGraph_t>(found->capture->graph.get());
  if (dependencies) *dependencies = reinterpret_cast<const cudaGraphNode_t*>(found->frontier.data());
  if (count) *count = found->frontier.size();
  if (edgeData) {
    found->frontier_edges.resize(found->frontier.size());
    std::ranges::transform(found->frontier, found->frontier_edges.begin(),
                           [&](const Node* from) { return data_from(found->frontier_data, from); });
    *edgeData = found->frontier_edges.data();
  }
  return {};
}

Status StreamUpdateCaptureDependencies(Call& call, cudaStream_t stream, cudaGraphNode_t* dependencies,
                                       const cudaGraphEdgeData* edgeData, size_t count, unsigned flags) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_TRY(require(bool(found->capture), cudaErrorIllegalState));
  HEDDLE_TRY(require(flags <= cudaStreamSetCaptureDependencies));
  HEDDLE_ASSIGN(auto nodes, find_nodes(call, *found->capture->graph, dependencies, count));
  HEDDLE_ASSIGN(EdgeData data, read_edge_data(nodes, edgeData, true));
  if (flags == cudaStreamSetCaptureDependencies) {
    found->frontier.clear();
    found->frontier_data.clear();
  }
  extend_frontier(*found, nodes, data);
  return {};
}

Status ThreadExchangeStreamCaptureMode(Call& call, cudaStreamCaptureMode* mode) {
  HEDDLE_TRY(require(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed));
  std::swap(*mode, call.thread.capture_mode);
  return {};
}

}  // namespace heddle::runtime::calls
