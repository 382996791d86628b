// The operations that both APIs offer, with the runtime API's names and parameters: `calls::Malloc` is the whole of
// `cudaMalloc`, but for the lock and the error code. Each checks what the program gave it, and calls the core.
#pragma once

#include <cuda_profiler_api.h>

#include "runtime/call.h"

namespace heddle::runtime::calls {

template <class Public>
struct CoreForm;
template <class... Parameters>
struct CoreForm<cudaError_t(Parameters...)> {
  using Type = Status(Call&, Parameters...);
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define HEDDLE_CALL(name, count, needs) CoreForm<decltype(::cuda##name)>::Type name;
#define HEDDLE_STREAM_CALL(name, count, needs, suffix) HEDDLE_CALL(name, count, needs)
#include "runtime/calls/calls.def"
#pragma GCC diagnostic pop

}  // namespace heddle::runtime::calls
