// What a call of either API goes through on its way into the core.
#pragma once

#include <bit>
#include <type_traits>

#include "runtime/runtime.h"

namespace heddle::runtime {

/// A reference to the lambda that is a call's body.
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

/// With `Context`, the current one is opened on first use, and a kernel's fault in it is repeated.
enum class Needs : uint8_t { Devices, Context };

/// The name of the function that the program called. As a default argument, it names the function that left it out.
struct Caller {
  Caller(const char* name = __builtin_FUNCTION()) : name(name) {}
  const char* name;
};

/// Runs `body`, and tells the tool. Only this turns a `Status` or an exception into a code.
cudaError_t run_call(Call& call, Needs needs, Body body, Caller caller) noexcept;

/// While it lives, the null stream means the calling thread's own.
class PerThreadDefault {
 public:
  PerThreadDefault() { setting_ = true; }
  ~PerThreadDefault() { setting_ = false; }

 private:
  bool& setting_ = ThreadState::get().null_stream_is_per_thread;
};

/// The APIs have types of their own for the same values.
template <class To, class From>
To same_bits(From value) {
  if constexpr (std::is_class_v<From>) {
    return std::bit_cast<To>(value);
  } else {
    return (To)value;
  }
}

}  // namespace heddle::runtime
