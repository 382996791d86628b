// The calls on devices.

#include <algorithm>
#include <cstdio>

#include "runtime/calls/calls.h"
#include "runtime/stream.h"

// This file fills the retired fields and defines the retired calls.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace heddle::runtime::calls {
namespace {

/// A GPU may have these, but a program cannot reach them through Heddle.
constexpr cudaDeviceAttr kMissingFeatures[] = {cudaDevAttrCooperativeMultiDeviceLaunch,
                                               cudaDevAttrSparseCudaArraySupported,
                                               cudaDevAttrTimelineSemaphoreInteropSupported,
                                               cudaDevAttrDeferredMappingCudaArraySupported,
                                               cudaDevAttrCanFlushRemoteWrites,
                                               cudaDevAttrUnifiedFunctionPointers,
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
#include "runtime/calls/properties.def"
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

Status GetDeviceCount(Call& call, int* count) { return store(count, call.runtime.devices.size()); }

Status GetDevice(Call& call, int* device) { return store(device, call.current_context()->device.ordinal); }

Status SetDevice(Call& call, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  call.make_current(chosen->primary);
  return open_context(call, *chosen->primary);
}

Status InitDevice(Call& call, int device, unsigned deviceFlags, unsigned flags) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  if (flags & cudaInitDeviceFlagsAreValid) HEDDLE_TRY(set_flags(*chosen->primary, deviceFlags));
  return open_context(call, *chosen->primary);
}

Status SetValidDevices(Call& call, int* devices, int count) {
  HEDDLE_TRY(require(count >= 0 && (devices || count == 0)));
  for (int ordinal : std::span(devices, count)) HEDDLE_TRY(call.device(ordinal).status());
  if (count && call.thread.contexts.empty()) call.make_current(call.runtime.devices[devices[0]]->primary);
  return {};
}

Status ChooseDevice(Call& call, int* device, const cudaDeviceProp* prop) {
  HEDDLE_TRY(require(prop));
  for (const auto& candidate : call.runtime.devices) {
    cudaDeviceProp offered = properties(*candidate);
    if (std::tie(offered.major, offered.minor) >= std::tie(prop->major, prop->minor) &&
        offered.totalGlobalMem >= prop->totalGlobalMem)
      return store(device, candidate->ordinal);
  }
  return store(device, 0);
}

Status GetDeviceProperties(Call& call, cudaDeviceProp* prop, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  return store(prop, properties(*chosen));
}

Status DeviceGetAttribute(Call& call, int* value, cudaDeviceAttr attr, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(attr > 0 && attr < cudaDevAttrMax));
  if (attr == cudaDevAttrMemoryPoolSupportedHandleTypes) return store(value, cudaMemHandleTypePosixFileDescriptor);
  return store(value, std::ranges::count(kMissingFeatures, attr) ? 0 : chosen->backend->attribute(attr));
}

Status DeviceGetTexture1DLinearMaxWidth(Call& call, size_t* maxWidthInElements, const cudaChannelFormatDesc* desc,
                                        int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(desc));
  return store(maxWidthInElements, chosen->backend->attribute(cudaDevAttrMaxTexture1DLinearWidth));
}

Status DeviceGetPCIBusId(Call& call, char* pciBusId, int length, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(pciBusId && length > 0));
  return require(std::snprintf(pciBusId, length, "%s", bus_id(*chosen).c_str()) < length);
}

Status DeviceGetByPCIBusId(Call& call, int* device, const char* pciBusId) {
  HEDDLE_TRY(require(pciBusId));
  // `[domain:]bus:device[.function]`, with any number of digits in each.
  std::vector<long> numbers;
  char* end = nullptr;
  for (const char* next = pciBusId; numbers.empty() || *end == ':'; next = end + 1) {
    numbers.push_back(std::strtol(next, &end, 16));
    HEDDLE_TRY(require(end != next));
  }
  long function = *end == '.' ? std::strtol(end + 1, &end, 16) : 0;
  if (numbers.size() == 2) numbers.insert(numbers.begin(), -1);
  HEDDLE_TRY(require(numbers.size() == 3 && !*end));
  for (const auto& candidate : call.runtime.devices) {
    auto has = [&](cudaDeviceAttr attribute, long value) { return attribute_or_zero(*candidate, attribute) == value; };
    if ((numbers[0] < 0 || has(cudaDevAttrPciDomainId, numbers[0])) && has(cudaDevAttrPciBusId, numbers[1]) &&
        has(cudaDevAttrPciDeviceId, numbers[2]) && function == 0)
      return store(device, candidate->ordinal);
  }
  return fail(cudaErrorInvalidDevice);
}

Status GetDeviceFlags(Call& call, unsigned* flags) {
  return store(flags, call.current_context()->flags | cudaDeviceMapHost);
}

Status SetDeviceFlags(Call& call, unsigned flags) { return set_flags(*call.current_context(), flags); }

Status DeviceSynchronize(Call& call) {
  HEDDLE_TRY(check_no_capture(call, call.context()));
  return synchronize(call, call.context());
}

Status DeviceReset(Call& call) {
  close_context(call, *call.current_context()->device.primary);
  call.thread.last_error = cudaSuccess;
  return {};
}

Status DeviceGetLimit(Call& call, size_t* value, cudaLimit limit) {
  // A kernel has not been able to wait for its children since CUDA 12. Old programs still set this, which is harmless.
  HEDDLE_TRY(require(limit != cudaLimitDevRuntimeSyncDepth, cudaErrorUnsupportedLimit));
  return store(value, call.context().backend->limit(limit));
}

Status DeviceSetLimit(Call& call, cudaLimit limit, size_t value) {
  constexpr size_t kCacheLineBytes = 128;
  HEDDLE_TRY(require(limit != cudaLimitMaxL2FetchGranularity || value <= kCacheLineBytes));
  return call.context().backend->set_limit(limit, value);
}

Status DeviceGetCacheConfig(Call& call, cudaFuncCache* config) {
  return store(config, call.context().cache_preference);
}

Status DeviceSetCacheConfig(Call& call, cudaFuncCache config) {
  HEDDLE_TRY(require(unsigned(config) <= cudaFuncCachePreferEqual));
  return store(&call.context().cache_preference, config);
}

// Banks have been four bytes wide, whatever a program asks for, since compute capability 5.0.
Status DeviceGetSharedMemConfig(Call&, cudaSharedMemConfig* config) {
  return store(config, cudaSharedMemBankSizeFourByte);
}

Status DeviceSetSharedMemConfig(Call&, cudaSharedMemConfig config) {
  return require(unsigned(config) <= cudaSharedMemBankSizeEightByte);
}

Status DeviceGetStreamPriorityRange(Call& call, int* leastPriority, int* greatestPriority) {
  if (leastPriority) *leastPriority = 0;
  if (greatestPriority) *greatestPriority = call.context().device.backend->greatest_priority();
  return {};
}

Status DeviceCanAccessPeer(Call& call, int* canAccessPeer, int device, int peerDevice) {
  HEDDLE_ASSIGN(Device * from, call.device(device));
  HEDDLE_ASSIGN(Device * to, call.device(peerDevice));
  return store(canAccessPeer,
               from == to ? 0 : from->backend->peer_attribute(cudaDevP2PAttrAccessSupported, *to->backend));
}

Status DeviceGetP2PAttribute(Call& call, int* value, cudaDeviceP2PAttr attr, int srcDevice, int dstDevice) {
  HEDDLE_ASSIGN(Device * from, call.device(srcDevice));
  HEDDLE_ASSIGN(Device * to, call.device(dstDevice));
  HEDDLE_TRY(require(from != to, cudaErrorInvalidDevice));
  HEDDLE_TRY(require(attr >= cudaDevP2PAttrPerformanceRank && attr <= cudaDevP2PAttrCudaArrayAccessSupported));
  return store(value, from->backend->peer_attribute(attr, *to->backend));
}

Status DeviceEnablePeerAccess(Call& call, int peerDevice, unsigned flags) {
  HEDDLE_ASSIGN(Device * peer, call.device(peerDevice));
  HEDDLE_TRY(require(flags == 0));
  return set_peer_access(call, *peer->primary, true);
}

Status DeviceDisablePeerAccess(Call& call, int peerDevice) {
  HEDDLE_ASSIGN(Device * peer, call.device(peerDevice));
  return set_peer_access(call, *peer->primary, false);
}

// Access policies are kept but not applied, so no line of the cache is ever persisting.
Status CtxResetPersistingL2Cache(Call&) { return {}; }

// These mark a span for a profiler that is attached. With none they do nothing, as on a GPU.
Status ProfilerStart(Call&) { return Status(); }
Status ProfilerStop(Call& call) { return ProfilerStart(call); }

Status ThreadSynchronize(Call& call) { return DeviceSynchronize(call); }

Status ThreadExit(Call& call) { return DeviceReset(call); }

Status ThreadGetLimit(Call& call, size_t* value, cudaLimit limit) { return DeviceGetLimit(call, value, limit); }

Status ThreadSetLimit(Call& call, cudaLimit limit, size_t value) { return DeviceSetLimit(call, limit, value); }

Status ThreadGetCacheConfig(Call& call, cudaFuncCache* config) { return DeviceGetCacheConfig(call, config); }

Status ThreadSetCacheConfig(Call& call, cudaFuncCache config) { return DeviceSetCacheConfig(call, config); }

}  // namespace heddle::runtime::calls
