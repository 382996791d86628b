// The driver API: events that stand for all of a context's work, and the questions about parts of a device.
#include "runtime/driver_api/driver_call.h"
#include "runtime/stream.h"

namespace heddle::runtime {
namespace {

/// Makes `last` wait for what each stream of its context holds. The legacy stream stands for the blocking ones.
Status join_streams(Call& call, Stream& last) {
  std::vector<Stream*> streams{last.context.legacy_stream.get()};
  call.runtime.streams.for_each([&](Stream& stream) {
    if (&stream.context == &last.context && stream.kind == backend::QueueKind::NonBlocking) streams.push_back(&stream);
  });
  HEDDLE_ASSIGN(auto marker, last.context.backend->create_marker(cudaEventDisableTiming));
  for (Stream* stream : streams) {
    HEDDLE_TRY(stream->queue->record(*marker));
    HEDDLE_TRY(last.queue->wait(*marker));
  }
  return {};
}

/// Runs `body` on a context, or on the current one if there is no handle, unless one of its streams is being captured.
template <class Lambda>
CUresult on_context(CUcontext handle, CUevent event, Lambda body, Caller caller = {}) {
  return in_context(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(auto context, handle ? find_context(call, handle) : call.current_context());
        HEDDLE_ASSIGN(EventRef found, call.runtime.events.find(event));
        HEDDLE_TRY(open_context(call, *context));
        HEDDLE_TRY(check_no_capture(call, *context));
        return body(call, *context, found);
      },
      event, caller);
}

}  // namespace

extern "C" {

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return on_context(context, event, [](Call& call, Context& chosen, const EventRef& found) {
    HEDDLE_ASSIGN(StreamRef last, create_stream(call, chosen, backend::QueueKind::NonBlocking, 0));
    HEDDLE_TRY(join_streams(call, *last));
    return record_event(call, found, *last, false);
  });
}

// Streams that do not yet exist must wait too, so the calling thread does.
CUresult cuCtxWaitEvent(CUcontext context, CUevent event) {
  return on_context(context, event,
                    [](Call& call, Context&, const EventRef& found) { return finish_event(call, *found, true); });
}

CUresult cuDeviceGetExecAffinitySupport(int* isSupported, CUexecAffinityType type, CUdevice device) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(call.device(device).status());
    HEDDLE_TRY(require(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT));
    return store(isSupported, 0);
  });
}

CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* greenContext) {
  return in_context(
      [&](Call& call) {
        HEDDLE_TRY(find_stream(call, stream).status());
        return store(greenContext, nullptr);
      },
      stream);
}

}  // extern "C"
}  // namespace heddle::runtime
