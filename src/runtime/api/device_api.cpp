// The runtime API: devices.
#include <cuda_profiler_api.h>
#include <strings.h>

#include <algorithm>
#include <cstdio>

#include "runtime/api/api_call.h"
#include "runtime/stream.h"

// This file fills the retired fields and defines the retired calls.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace heddle::runtime {
namespace {

/// A GPU may have these, but a program cannot reach them through Heddle.
constexpr cudaDeviceAttr kMissingFeatures[] = {cudaDevAttrCooperativeMultiDeviceLaunch,
                                               cudaDevAttrSparseCudaArraySupported,
                                               cudaDevAttrTimelineSemaphoreInteropSupported,
                                               cudaDevAttrMemoryPoolSupportedHandleTypes,
                                               cudaDevAttrClusterLaunch,
                                               cudaDevAttrDeferredMappingCudaArraySupported,

                                               cudaDevAttrHostNumaMemoryPoolsSupported,
                                               cudaDevAttrHostMemoryPoolsSupported};

int attribute_or_zero(Device& device, cudaDeviceAttr attribute) {
  Result<int> value = device.backend->attribute(attribute);
  return value.ok() ? *value : 0;
}

cudaDeviceProp properties(Device& device) {
  cudaDeviceProp result{};
  device.backend->name().copy(result.name, sizeof result.name - 1);
  result.uuid = device.backend->uuid();
  result.totalGlobalMem = device.backend->total_memory();
#define HEDDLE_PROPERTY(field, name) result.field = attribute_or_zero(device, cudaDevAttr##name);
#include "runtime/api/properties.def"
  return result;
}

std::string bus_id(Device& device) {
  char text[40];
  std::snprintf(text, sizeof text, "%04X:%02X:%02X.0", attribute_or_zero(device, cudaDevAttrPciDomainId),
                attribute_or_zero(device, cudaDevAttrPciBusId), attribute_or_zero(device, cudaDevAttrPciDeviceId));
  return text;
}

Status set_flags(Context& context, unsigned flags) {
  unsigned schedule = flags & cudaDeviceScheduleMask;
  HEDDLE_TRY(require(flags <= cudaDeviceMask && (schedule & (schedule - 1)) == 0));
  return store(&context.flags, flags);
}

}  // namespace

extern "C" {
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) { return cudaError_t(store(version, CUDART_VERSION).code()); }

cudaError_t cudaGetDeviceCount(int* count) {
  if (count) *count = 0;
  return device_call([&](Call& call) { return store(count, call.runtime.devices.size()); });
}

cudaError_t cudaGetDevice(int* device) {
  return device_call([&](Call& call) { return store(device, call.current_context()->device.ordinal); });
}

cudaError_t cudaSetDevice(int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    call.make_current(chosen->primary);
    return open_context(call, *chosen->primary);
  });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    if (flags & cudaInitDeviceFlagsAreValid) HEDDLE_TRY(set_flags(*chosen->primary, deviceFlags));
    return open_context(call, *chosen->primary);
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return device_call([&](Call& call) -> Status {
    HEDDLE_TRY(require(count >= 0 && (devices || count == 0)));
    for (int ordinal : std::span(devices, count)) HEDDLE_TRY(call.device(ordinal).status());
    if (count && call.thread.contexts.empty()) call.make_current(call.runtime.devices[devices[0]]->primary);
    return {};
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* prop) {
  return device_call([&](Call& call) {
    HEDDLE_TRY(require(prop));
    for (const auto& candidate : call.runtime.devices) {
      cudaDeviceProp offered = properties(*candidate);
      if (std::tie(offered.major, offered.minor) >= std::tie(prop->major, prop->minor) &&
          offered.totalGlobalMem >= prop->totalGlobalMem)
        return store(device, candidate->ordinal);
    }
    return store(device, 0);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    return store(prop, properties(*chosen));
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_TRY(require(attr > 0 && attr < cudaDevAttrMax));
    return store(value, std::ranges::count(kMissingFeatures, attr) ? 0 : chosen->backend->attribute(attr));
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* maxWidthInElements, const cudaChannelFormatDesc* desc,
                                                 int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_TRY(require(desc));
    return store(maxWidthInElements, chosen->backend->attribute(cudaDevAttrMaxTexture1DLinearWidth));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int length, int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_TRY(require(pciBusId && length > 0));
    return require(std::snprintf(pciBusId, length, "%s", bus_id(*chosen).c_str()) < length);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* pciBusId) {
  return device_call([&](Call& call) {
    HEDDLE_TRY(require(pciBusId));
    for (const auto& candidate : call.runtime.devices)
      if (strcasecmp(bus_id(*candidate).c_str(), pciBusId) == 0) return store(device, candidate->ordinal);
    return fail(cudaErrorInvalidDevice);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return device_call([&](Call& call) { return store(flags, call.current_context()->flags | cudaDeviceMapHost); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return device_call([&](Call& call) { return set_flags(*call.current_context(), flags); });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call([&](Call& call) {
    HEDDLE_TRY(check_no_capture(call, call.context()));
    return synchronize(call, call.context());
  });
}

cudaError_t cudaDeviceReset() {
  return device_call([&](Call& call) -> Status {
    close_context(call, *call.current_context()->device.primary);
    call.thread.last_error = cudaSuccess;
    return {};
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call([&](Call& call) { return store(value, call.context().backend->limit(limit)); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&](Call& call) { return call.context().backend->set_limit(limit, value); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return api_call([&](Call& call) { return store(config, call.context().cache_preference); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(unsigned(config) <= cudaFuncCachePreferEqual));
    return store(&call.context().cache_preference, config);
  });
}

// Banks have been four bytes wide, whatever a program asks for, since compute capability 5.0.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return api_call([&](Call&) { return store(config, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return api_call([&](Call&) { return require(unsigned(config) <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  return api_call([&](Call& call) -> Status {
    if (leastPriority) *leastPriority = 0;
    if (greatestPriority) *greatestPriority = call.context().device.backend->greatest_priority();
    return {};
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * from, call.device(device));
    HEDDLE_ASSIGN(Device * to, call.device(peerDevice));
    return store(canAccessPeer,
                 from == to ? 0 : from->backend->peer_attribute(cudaDevP2PAttrAccessSupported, *to->backend));
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attr, int srcDevice, int dstDevice) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * from, call.device(srcDevice));
    HEDDLE_ASSIGN(Device * to, call.device(dstDevice));
    HEDDLE_TRY(require(from != to, cudaErrorInvalidDevice));
    HEDDLE_TRY(require(attr >= cudaDevP2PAttrPerformanceRank && attr <= cudaDevP2PAttrCudaArrayAccessSupported));
    return store(value, from->backend->peer_attribute(attr, *to->backend));
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * peer, call.device(peerDevice));
    HEDDLE_TRY(require(flags == 0));
    return set_peer_access(call, *peer->primary, true);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * peer, call.device(peerDevice));
    return set_peer_access(call, *peer->primary, false);
  });
}

// Access policies are kept but not applied, so no line of the cache is ever persisting.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api_call([&](Call&) -> Status { return {}; });
}

// These mark a span for a profiler that is attached. With none they do nothing, as on a GPU.
cudaError_t cudaProfilerStart() {
  return api_call([](Call&) { return Status(); });
}
cudaError_t cudaProfilerStop() { return cudaProfilerStart(); }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }

}  // extern "C"
}  // namespace heddle::runtime
