// Defines the functions of heddle/refused.def, for both APIs.
#include "runtime/ask_nvidia.h"
#include "runtime/driver_api/driver_call.h"
#include "support/each_parameter.h"

#define HEDDLE_QUOTE(name) #name

namespace heddle::runtime {
namespace {

#define HEDDLE_TOPIC(topic, reason) constexpr char k##topic[] = reason;
#include "runtime/driver_api/refusal_topics.def"

bool is_runtimes(std::string_view name) { return name.starts_with("cuda"); }

Status refusal(const char* name, const char* reason) {
  return refuse(cudaErrorNotSupported, std::string("`") + name + "` failed: " + reason);
}

/// A function of the runtime API starts the devices, and keeps a failure as the last error.
int as_runtime(Body body, Caller caller) {
  Call call;
  cudaError_t code = run_call(call, Needs::Devices, body, caller);
  if (code != cudaSuccess) call.thread.last_error = code;
  return code;
}

int refuse_call(const char* name, const char* reason) {
  if (!is_runtimes(name)) return refusal(name, reason).code();
  return as_runtime([&](Call&) { return refusal(name, reason); }, name);
}

std::string driver_symbol(std::string_view name) {
  if (name == "cudaDeviceFlushGPUDirectRDMAWrites") return "cuFlushGPUDirectRDMAWrites";
  return is_runtimes(name) ? "cu" + std::string(name.substr(4)) : std::string(name);
}

template <class... Arguments>
int forward_to_gpu(const char* name, const char* reason, Arguments... arguments) {
  auto body = [&](Call& call) {
    std::optional<Status> answer = ask_nvidia(call, driver_symbol(name), arguments...);
    return answer ? *answer : refusal(name, reason);
  };
  return is_runtimes(name) ? as_runtime(body, name) : int(in_context(body, Caller(name)));
}

}  // namespace

extern "C" {

// A refusal reads no argument, so it needs none of the types of OpenGL, EGL or VDPAU.
#define __HEDDLE_ALL_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) \
  int refused_##name() asm(HEDDLE_QUOTE(name));            \
  int refused_##name() { return refuse_call(#name, k##topic); }
#define __HEDDLE_GPU_ONLY(name, version, topic, count, parameters)                                            \
  auto name(HEDDLE_PARAMETERS(name, count)) -> decltype(name(HEDDLE_ARGUMENTS(count))) {                      \
    return decltype(name(HEDDLE_ARGUMENTS(count)))(forward_to_gpu(#name, k##topic, HEDDLE_ARGUMENTS(count))); \
  }
#include <heddle/refused.def>

}  // extern "C"

std::span<const EntryPoint> refused_entry_points() {
  static const EntryPoint rows[] = {
#define __HEDDLE_ALL_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) {#name, 0, (void*)refused_##name},
#define __HEDDLE_GPU_ONLY(name, version, topic, count, parameters) {#name, 0, (void*)name},
#include <heddle/refused.def>
  };
  return rows;
}

}  // namespace heddle::runtime
