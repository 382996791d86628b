// The last error, and the calls that need nothing of the core.
#include "runtime/api/api_call.h"

#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

cudaError_t& last_error() {
  cudaError_t& error = ThreadState::get().last_error;
  if (tool && error != cudaSuccess) tool->last_error_read();
  return error;
}

}  // namespace

cudaError_t api_call(Body body, Needs needs, Caller caller) noexcept {
  Call call;
  cudaError_t code = run_call(call, needs, body, caller);
  if (!call.thread.contexts.empty()) call.thread.contexts.back()->is_used_by_runtime = true;
  // Success leaves the last error in place, and polling unfinished work is not a failure.
  if (code != cudaSuccess && code != cudaErrorNotReady) call.thread.last_error = code;
  return code;
}

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }
const char* cudaGetErrorName(cudaError_t error) {
  return error_name(error) ? error_name(error) : "unrecognized error code";
}
const char* cudaGetErrorString(cudaError_t error) {
  return error_text(error) ? error_text(error) : "unrecognized error code";
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
cudaError_t cudaRuntimeGetVersion(int* version) { return cudaError_t(store(version, CUDART_VERSION).code()); }

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

}  // extern "C"
}  // namespace heddle::runtime
