#include "runtime/call.h"

#include <system_error>

#include "runtime/error_log.h"
#include "runtime/tool.h"

namespace heddle::runtime {

cudaError_t run_call(Call& call, Needs needs, Body body, Caller caller) noexcept {
  try {
    if (tool) tool->call_began(caller.name);
    Status status = call.start();
    if (status.ok() && needs == Needs::Context) status = call.enter_context();
    if (status.ok()) status = body(call);
    if (tool) tool->call_ended(status);
    if (!status.ok() && status.code() != cudaErrorNotReady) ErrorLog::get().add(call, caller.name, status);
    return cudaError_t(status.code());
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::system_error& error) {
    hint(std::string("the system refused a resource: ") + error.what());
    return cudaErrorOperatingSystem;
  }
}

}  // namespace heddle::runtime
