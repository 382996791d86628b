// How an entry point of the driver API reaches the core. It differs from one of the runtime API in three ways: nothing
// starts by itself, it leaves `cudaGetLastError` alone, and it has fewer error codes.
#pragma once

#include <cuda.h>

#include "runtime/calls/calls.h"

namespace heddle::runtime {

/// A thread with no context borrows that of the first of `handles` which is a stream, an event, a module, a function or
/// an allocation.
CUresult driver_call(Body body, Needs needs, std::initializer_list<const void*> handles, Caller caller) noexcept;

/// Runs `body` in the current context.
inline CUresult in_context(Body body, const void* handle, Caller caller = {}) {
  return driver_call(body, Needs::Context, {handle}, caller);
}
inline CUresult in_context(Body body, Caller caller = {}) { return driver_call(body, Needs::Context, {}, caller); }
/// For calls that need `cuInit` but no context.
inline CUresult with_devices(Body body, Caller caller = {}) { return driver_call(body, Needs::Devices, {}, caller); }

/// Calls a function of calls/calls.def whose parameters are laid out as these arguments are.
template <class... Parameters, class... Arguments>
Status call_with(Status (*function)(Call&, Parameters...), Call& call, Arguments... arguments) {
  return function(call, same_bits<Parameters>(arguments)...);
}

/// The same as a whole call: `CoreCall(calls::MallocManaged)(address, bytes, flags)`.
template <class Function>
class CoreCall {
 public:
  explicit CoreCall(Function* function, Needs needs = Needs::Context, Caller caller = {})
      : function_(function), needs_(needs), caller_(caller) {}

  template <class... Arguments>
  CUresult operator()(Arguments... arguments) const {
    return driver_call([&](Call& call) { return call_with(function_, call, arguments...); }, needs_,
                       {handle_in(arguments)...}, caller_);
  }

 private:
  template <class T>
  static const void* handle_in(T argument) {
    if constexpr (std::is_same_v<T, CUstream> || std::is_same_v<T, CUevent> || std::is_same_v<T, CUfunction>) {
      return argument;
    } else {
      return nullptr;
    }
  }

  Function* function_;
  Needs needs_;
  Caller caller_;
};

/// An open context, or a primary one.
Result<std::shared_ptr<Context>> find_context(Call& call, CUcontext handle);

/// Makes a context current for one call.
class InContext {
 public:
  InContext(Call& call, std::shared_ptr<Context> context) : thread_(call.thread) {
    thread_.contexts.push_back(std::move(context));
  }
  InContext(const InContext&) = delete;
  ~InContext() { thread_.contexts.pop_back(); }

 private:
  ThreadState& thread_;
};

/// For the results that a program may leave out.
template <class T, class Value>
void store_if_wanted(T* out, Value value) {
  if (out) *out = T(value);
}

/// The answer of a function that programs link to but Heddle lacks.
CUresult not_supported(const std::string& reason);

/// What `cuGetProcAddress` gives for a name, from version `since`.
struct EntryPoint {
  const char* name;
  int since;
  void* function;
  void* per_thread = nullptr;
};

/// Those of heddle/refused.def.
std::span<const EntryPoint> refused_entry_points();

/// The name that cuda.h gives a code, or null.
const char* driver_error_name(int code);

/// A copy with x in bytes.
Result<cudaMemcpy3DParms> runtime_copy(const CUDA_MEMCPY3D* copy);

}  // namespace heddle::runtime
