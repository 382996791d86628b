// How an entry point of the runtime API reaches the core. Only these turn a `Status` into a `cudaError_t`.
#pragma once

#include "runtime/runtime.h"

namespace heddle::runtime {

/// A reference to the lambda that is an entry point's body.
class Body {
 public:
  template <class Lambda>
  Body(const Lambda& lambda)
      : lambda_(&lambda),
        invoke_([](const void* self, Call& call) -> Status { return (*static_cast<const Lambda*>(self))(call); }) {}

  Status operator()(Call& call) const { return invoke_(lambda_, call); }

 private:
  const void* lambda_;
  Status (*invoke_)(const void*, Call&);
};

/// While it lives, the null stream means the calling thread's own.
class PerThreadDefault {
 public:
  PerThreadDefault() { setting_ = true; }
  ~PerThreadDefault() { setting_ = false; }

 private:
  bool& setting_ = Runtime::get().thread_state().null_stream_is_per_thread;
};

/// Runs `body` in the current context: opens it on first use, and repeats a kernel's fault.
cudaError_t api_call(Body body) noexcept;
/// For calls that need the devices but no context.
cudaError_t device_call(Body body) noexcept;

}  // namespace heddle::runtime
