// The driver API: versions, devices and contexts.
#include <cudaProfiler.h>

#include <cstdio>

#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"

namespace heddle::runtime {
namespace {

/// What `cuCtxGetApiVersion` says of every context since CUDA 3.2.
constexpr unsigned kContextApiVersion = 3020;

Status check_flags(unsigned flags) {
  unsigned schedule = flags & CU_CTX_SCHED_MASK;
  return require(flags <= CU_CTX_FLAGS_MASK && (schedule & (schedule - 1)) == 0);
}

Result<std::shared_ptr<Context>> given_or_current(Call& call, CUcontext handle) {
  if (!handle && !call.thread.contexts.empty()) handle = CUcontext(call.thread.contexts.back().get());
  return find_context(call, handle);
}

/// The object stays, closed, so that a thread to which it is still current gets an error.
Status destroy_context(Call& call, CUcontext handle) {
  HEDDLE_TRY(require(handle));
  HEDDLE_ASSIGN(auto context, find_context(call, handle));
  if (context->is_primary)
    return refuse(cudaErrorDeviceUninitialized, "a primary context ends with cuDevicePrimaryCtxRelease");
  close_context(call, *context);
  if (!call.thread.contexts.empty() && call.thread.contexts.back() == context) call.thread.contexts.pop_back();
  return {};
}

CUresult set_access_to(CUcontext peer, unsigned flags, bool enabled, Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_TRY(require(flags == 0));
        HEDDLE_ASSIGN(auto found, find_context(call, peer));
        HEDDLE_TRY(require(&found->device != &call.context().device, cudaErrorPeerAccessUnsupported));
        return set_peer_access(call, *found, enabled);
      },
      caller);
}

template <class Lambda>
CUresult on_device(CUdevice ordinal, Lambda body, Caller caller = {}) {
  return with_devices(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(Device * device, call.device(ordinal));
        return body(call, *device);
      },
      caller);
}

CUresult get_attributes(CUdevice device, std::initializer_list<std::pair<int*, CUdevice_attribute>> wanted) {
  for (auto [value, attribute] : wanted)
    if (CUresult result = cuDeviceGetAttribute(value, attribute, device)) return result;
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUresult(Call().start().code()); }

CUresult cuDriverGetVersion(int* version) { return CUresult(store(version, CUDA_VERSION).code()); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  return name && (*name = driver_error_name(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  CUresult known = cuGetErrorName(error, text);
  if (known == CUDA_SUCCESS && error_text(error)) *text = error_text(error);
  return known;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return on_device(ordinal, [&](Call&, Device&) { return store(device, ordinal); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return on_device(device, [&](Call&, Device& chosen) {
    return require(name && length > 0 && std::snprintf(name, length, "%s", chosen.backend->name().c_str()) >= 0);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return on_device(device, [&](Call&, Device& chosen) { return store(uuid, chosen.backend->uuid()); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return on_device(device, [&](Call&, Device& chosen) { return store(bytes, chosen.backend->total_memory()); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return get_attributes(device, {{major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                                 {minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}});
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  if (!properties) return CUDA_ERROR_INVALID_VALUE;
  CUdevprop& p = *properties;
  return get_attributes(device, {{&p.maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
                                 {&p.maxThreadsDim[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
                                 {&p.maxThreadsDim[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
                                 {&p.maxThreadsDim[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
                                 {&p.maxGridSize[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
                                 {&p.maxGridSize[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
                                 {&p.maxGridSize[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
                                 {&p.sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
                                 {&p.totalConstantMemory, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY},
                                 {&p.SIMDWidth, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
                                 {&p.memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH},
                                 {&p.regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
                                 {&p.clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
                                 {&p.textureAlign, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT}});
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return on_device(device, [&](Call& call, Device& chosen) {
    HEDDLE_TRY(require(context));
    // `__managed__` variables open it before any call does.
    if (chosen.primary->is_open && chosen.primary_references == 0) chosen.primary->is_used_by_runtime = true;
    HEDDLE_TRY(open_context(call, *chosen.primary));
    ++chosen.primary_references;
    return store(context, chosen.primary.get());
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return on_device(device, [&](Call& call, Device& chosen) -> Status {
    HEDDLE_TRY(require(chosen.primary_references > 0, cudaErrorDeviceUninitialized));
    if (--chosen.primary_references == 0 && !chosen.primary->is_used_by_runtime) close_context(call, *chosen.primary);
    return {};
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return on_device(device, [&](Call& call, Device& chosen) -> Status {
    close_context(call, *chosen.primary);
    return {};
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return on_device(device, [&](Call&, Device& chosen) {
    HEDDLE_TRY(check_flags(flags));
    return store(&chosen.primary->flags, flags);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return on_device(device, [&](Call&, Device& chosen) {
    HEDDLE_TRY(store(flags, chosen.primary->flags));
    return store(active, chosen.primary->is_open);
  });
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* params, unsigned flags, CUdevice device) {
  return on_device(device, [&](Call& call, Device& chosen) {
    HEDDLE_TRY(require(context));
    HEDDLE_TRY(check_flags(flags));
    if (params && (params->numExecAffinityParams || params->cigParams))
      return refuse(cudaErrorNotSupported,
                    "a context cannot be limited to some multiprocessors or shared with graphics");
    auto created = std::make_shared<Context>(chosen, false);
    created->flags = flags;
    HEDDLE_TRY(open_context(call, *created));
    call.thread.contexts.push_back(created);
    return store(context, call.runtime.contexts.add(created, nullptr));
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return with_devices([&](Call& call) { return destroy_context(call, context); });
}

CUresult cuCtxAttach(CUcontext* context, unsigned flags) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(context && flags == 0));
    ++DriverState::of(call).attachments[&call.context()];
    return store(context, &call.context());
  });
}

CUresult cuCtxDetach(CUcontext context) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_context(call, context));
    int& attachments = DriverState::of(call).attachments[found.get()];
    return attachments ? store(&attachments, attachments - 1) : destroy_context(call, context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return with_devices([&](Call& call) {
    return store(context, call.thread.contexts.empty() ? nullptr : call.thread.contexts.back().get());
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return with_devices([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto found, context ? find_context(call, context) : std::shared_ptr<Context>());
    call.make_current(found);
    return {};
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return with_devices([&](Call& call) -> Status {
    HEDDLE_TRY(require(context));
    HEDDLE_ASSIGN(auto found, find_context(call, context));
    call.thread.contexts.push_back(found);
    return {};
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return with_devices([&](Call& call) -> Status {
    HEDDLE_TRY(require(!call.thread.contexts.empty(), cudaErrorDeviceUninitialized));
    store_if_wanted(context, call.thread.contexts.back().get());
    call.thread.contexts.pop_back();
    return {};
  });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto found, given_or_current(call, context));
    return store(device, found->device.ordinal);
  });
}

// No context is ever freed, so its address is unique.
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto found, given_or_current(call, context));
    return store(id, address_of(found.get()));
  });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(given_or_current(call, context).status());
    return store(version, kContextApiVersion);
  });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return in_context([&](Call& call) { return store(flags, call.context().flags); });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(check_flags(flags));
    return store(&call.context().flags, flags);
  });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto found, given_or_current(call, context));
    InContext scope(call, found);
    HEDDLE_TRY(call.enter_context());
    HEDDLE_TRY(check_no_capture(call, *found));
    return synchronize(call, *found);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { return set_access_to(peer, flags, true); }

CUresult cuCtxDisablePeerAccess(CUcontext peer) { return set_access_to(peer, 0, false); }

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return in_context(
      [&](Call& call) {
        HEDDLE_ASSIGN(StreamRef found, find_stream(call, stream));
        return store(context, &found->context);
      },
      stream);
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* greenContext) {
  CUcontext ignored = nullptr;
  store_if_wanted(greenContext, nullptr);
  return cuStreamGetCtx(stream, context ? context : &ignored);
}

CUresult cuProfilerInitialize(const char*, const char*, CUoutput_mode) {
  return not_supported("cuProfilerInitialize is retired; `heddle profile` measures kernels");
}

}  // extern "C"
}  // namespace heddle::runtime
