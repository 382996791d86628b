// How an entry point of the runtime API reaches the core: everything starts by itself, and a failure is kept for
// `cudaGetLastError`.
#pragma once

#include "runtime/call.h"

namespace heddle::runtime {

cudaError_t api_call(Body body, Needs needs = Needs::Context, Caller caller = {}) noexcept;

}  // namespace heddle::runtime
