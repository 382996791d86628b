// The runtime API: streams, events and capture.
#include "runtime/api/api_call.h"
#include "runtime/graph.h"

namespace heddle::runtime {
extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(stream && flags <= cudaStreamNonBlocking));
    auto kind = flags ? backend::QueueKind::NonBlocking : backend::QueueKind::Blocking;
    HEDDLE_ASSIGN(StreamRef created, create_stream(call, call.context(), kind, priority));
    return store(stream, call.runtime.streams.add(created, &call.context()));
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call([&](Call& call) { return destroy_stream(call, stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    return store(flags, found->kind == backend::QueueKind::NonBlocking);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    return store(priority, found->priority);
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    return store(id, found->id);
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    return store(device, found->context.device.ordinal);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attr, cudaStreamAttrValue* value) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    if (attr == cudaStreamAttributePriority) found->attributes[attr].priority = found->priority;
    return store(value, found->attributes[attr]);
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attr, const cudaStreamAttrValue* value) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    HEDDLE_TRY(require(
        value && (attr == cudaStreamAttributeAccessPolicyWindow || attr == cudaStreamAttributeSynchronizationPolicy)));
    return store(&found->attributes[attr], *value);
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef to, find_stream(call, dst));
    HEDDLE_ASSIGN(StreamRef from, find_stream(call, src));
    return store(&to->attributes, from->attributes);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return finish_stream(call, *found, true);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return finish_stream(call, *found, false);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
    HEDDLE_TRY(require(flags <= cudaEventWaitExternal));
    return wait_for_event(call, found, marked, flags);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(require(callback && flags == 0));
    return enqueue(call, *found, backend::HostCall{nullptr, callback, stream, userData});
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(require(fn));
    return enqueue(call, *found, backend::HostCall{.function = fn, .data = userData});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(event));
    return store(event, create_event(call, flags));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&](Call& call) { return call.runtime.events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
    HEDDLE_TRY(require(flags <= cudaEventRecordExternal));
    return record_event(call, marked, *found, flags);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
    return finish_event(call, *marked, false);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(EventRef marked, call.runtime.events.find(event));
    return finish_event(call, *marked, true);
  });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(ms));
    HEDDLE_ASSIGN(EventRef first, call.runtime.events.find(start));
    HEDDLE_ASSIGN(EventRef last, call.runtime.events.find(end));
    return store(ms, elapsed_milliseconds(*first, *last));
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    return begin_capture(call, found, mode, nullptr);
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData*, size_t count, cudaStreamCaptureMode mode) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    HEDDLE_ASSIGN(auto target, find_graph(call, graph));
    HEDDLE_ASSIGN(auto frontier, find_nodes(call, *target, dependencies, count));
    HEDDLE_TRY(begin_capture(call, found, mode, target));
    return store(&found->frontier, frontier);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    if (graph) *graph = nullptr;
    HEDDLE_ASSIGN(Graph * captured, end_capture(call, *found));
    return graph ? store(graph, captured) : Status();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edgeData, size_t* count) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
    HEDDLE_TRY(store(status, capture_status(call, *found)));
    if (*status != cudaStreamCaptureStatusActive) return {};
    if (id) *id = found->capture->id;
    if (graph) *graph = reinterpret_cast<cudaGraph_t>(found->capture->graph.get());
    if (dependencies) *dependencies = reinterpret_cast<const cudaGraphNode_t*>(found->frontier.data());
    if (count) *count = found->frontier.size();
    if (edgeData) {
      found->frontier_edges.resize(found->frontier.size());
      *edgeData = found->frontier_edges.data();
    }
    return {};
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData*, size_t count, unsigned flags) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(require(bool(found->capture), cudaErrorIllegalState));
    HEDDLE_TRY(require(flags <= cudaStreamSetCaptureDependencies));
    HEDDLE_ASSIGN(auto nodes, find_nodes(call, *found->capture->graph, dependencies, count));
    if (flags == cudaStreamSetCaptureDependencies) found->frontier.clear();
    extend_frontier(*found, nodes);
    return {};
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return device_call([&](Call& call) -> Status {
    HEDDLE_TRY(require(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed));
    std::swap(*mode, call.thread.capture_mode);
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::runtime
