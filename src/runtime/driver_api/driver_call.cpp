#include "runtime/driver_api/driver_call.h"

#include "runtime/memory.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

const Context* owner_of(Call& call, const void* handle) {
  Runtime& runtime = call.runtime;
  if (auto stream = runtime.streams.find(handle); stream.ok()) return &(*stream)->context;
  if (auto event = runtime.events.find(handle); event.ok()) return &(*event)->context;
  if (auto module = runtime.modules.find(handle); module.ok()) return &(*module)->context;
  if (auto function = runtime.functions.find(handle); function.ok()) return &(*function)->context;
  const Allocation* allocation = find_allocation(call, address_of(handle));
  return allocation ? allocation->context : nullptr;
}

CUresult driver_code(cudaError_t code) {
  if (code == cudaSuccess || driver_error_name(code)) return CUresult(code);
  return code == cudaErrorInvalidDeviceFunction ? CUDA_ERROR_INVALID_HANDLE : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult driver_call(Body body, Needs needs, std::initializer_list<const void*> handles, Caller caller) noexcept {
  Call call;
  if (!call.runtime.started) return CUDA_ERROR_NOT_INITIALIZED;
  if (needs == Needs::Devices || !call.thread.contexts.empty()) return driver_code(run_call(call, needs, body, caller));
  for (const void* handle : handles) {
    if (auto owner = call.runtime.contexts.find(owner_of(call, handle)); owner.ok()) {
      InContext borrowed(call, *owner);
      return driver_code(run_call(call, needs, body, caller));
    }
  }
  return CUDA_ERROR_INVALID_CONTEXT;
}

Result<std::shared_ptr<Context>> find_context(Call& call, CUcontext handle) {
  HEDDLE_ASSIGN(auto context, call.runtime.contexts.find(handle, cudaErrorDeviceUninitialized));
  HEDDLE_TRY(require(context->is_open || context->is_primary, cudaErrorContextIsDestroyed));
  return context;
}

CUresult not_supported(const std::string& reason) {
  hint(reason);
  return CUDA_ERROR_NOT_SUPPORTED;
}

const char* driver_error_name(int code) {
  switch (code) {
#define __HEDDLE_ERROR(name, driver_name, value, text) \
  case value: return #driver_name;
#define __HEDDLE_RUNTIME_ERROR(name, value, text)
#include <heddle/errors.def>
    case CUDA_ERROR_CONTEXT_ALREADY_CURRENT: return "CUDA_ERROR_CONTEXT_ALREADY_CURRENT";
    case CUDA_ERROR_KEY_ROTATION: return "CUDA_ERROR_KEY_ROTATION";
    default: return nullptr;
  }
}

}  // namespace heddle::runtime
