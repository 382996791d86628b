// Defines the functions of calls/calls.def.
#include "runtime/api/api_call.h"
#include "runtime/calls/calls.h"
#include "support/each_parameter.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace heddle::runtime {
namespace {

template <class... Parameters>
auto shim(Status (*function)(Call&, Parameters...), Needs needs, Caller caller) {
  return [=](Parameters... arguments) {
    // Programs print the count before they look at the error.
    if constexpr (std::is_same_v<decltype(function), decltype(&calls::GetDeviceCount)>)
      if (function == calls::GetDeviceCount) (void)store(arguments..., 0);
    return api_call([&](Call& call) { return function(call, arguments...); }, needs, caller);
  };
}

}  // namespace

#define HEDDLE_CALL(name, count, needs)                                            \
  extern "C" cudaError_t cuda##name(HEDDLE_PARAMETERS(cuda##name, count)) {        \
    return shim(calls::name, Needs::needs, "cuda" #name)(HEDDLE_ARGUMENTS(count)); \
  }
#define HEDDLE_STREAM_CALL(name, count, needs, suffix)                              \
  HEDDLE_CALL(name, count, needs)                                                   \
  extern "C" cudaError_t cuda##name##suffix(HEDDLE_PARAMETERS(cuda##name, count)) { \
    PerThreadDefault scope;                                                         \
    return cuda##name(HEDDLE_ARGUMENTS(count));                                     \
  }
#include "runtime/calls/calls.def"

}  // namespace heddle::runtime
