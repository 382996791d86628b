// How an entry point of the driver API reaches the core. It differs from one of the runtime API in three ways: nothing
// starts by itself, it leaves `cudaGetLastError` alone, and it has fewer error codes.
#pragma once

#include <cuda.h>

#include <bit>
#include <type_traits>

#include "runtime/api/api_call.h"

namespace heddle::runtime {

enum class Needs : uint8_t { Devices, Context };

/// While it lives, the runtime's calls on this thread follow the driver's rules.
class DriverScope {
 public:
  /// A thread with no context borrows that of the first of `handles` which is a stream, an event, a module, a function
  /// or an allocation.
  DriverScope(Needs needs, std::initializer_list<const void*> handles);
  DriverScope(const DriverScope&) = delete;
  ~DriverScope();

  template <class Run>
  CUresult run(Run body) const {
    return refusal_ ? refusal_ : driver_code(body());
  }

 private:
  static CUresult driver_code(cudaError_t code);

  ThreadState& thread_;
  CUresult refusal_ = CUDA_SUCCESS;
  bool has_borrowed_ = false;
};

/// Runs `body` in the current context.
CUresult in_context(Body body, const void* handle = nullptr);
/// For calls that need `cuInit` but no context.
CUresult with_devices(Body body);

namespace detail {

template <class To, class From>
To same_bits(From value) {
  if constexpr (std::is_class_v<From>) {
    return std::bit_cast<To>(value);
  } else {
    return (To)value;
  }
}

template <class T>
const void* handle_in(T argument) {
  if constexpr (std::is_same_v<T, CUstream> || std::is_same_v<T, CUevent> || std::is_same_v<T, CUfunction>) {
    return argument;
  } else {
    return nullptr;
  }
}

}  // namespace detail

/// Calls a function of the runtime API whose parameters are laid out as these arguments are.
template <Needs What = Needs::Context, class... Parameters, class... Arguments>
CUresult as_runtime(cudaError_t (*function)(Parameters...), Arguments... arguments) {
  return DriverScope(What, {detail::handle_in(arguments)...}).run([&] {
    return function(detail::same_bits<Parameters>(arguments)...);
  });
}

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

/// The name that cuda.h gives a code, or null.
const char* driver_error_name(int code);

/// A copy with x in bytes.
Result<cudaMemcpy3DParms> runtime_copy(const CUDA_MEMCPY3D* copy);

}  // namespace heddle::runtime
