// The calls on allocation.
#include "runtime/memory.h"
#include "runtime/calls/calls.h"
#include "runtime/module.h"

namespace heddle::runtime::calls {
namespace {

/// A failure leaves a null pointer, which is all that some programs check.
Status allocate_into(Call& call, void** out, MemoryKind kind, size_t bytes, unsigned flags) {
  HEDDLE_TRY(store(out, nullptr));
  return store(out, allocate(call, kind, bytes, flags));
}

/// The device whose pools serve this kind of memory.
Result<int> pool_device(const cudaMemLocation* location, cudaMemAllocationType type) {
  HEDDLE_TRY(require(location && type != cudaMemAllocationTypeInvalid && location->type != cudaMemLocationTypeInvalid));
  if (location->type != cudaMemLocationTypeDevice || type != cudaMemAllocationTypePinned)
    return refuse(cudaErrorNotSupported, "a pool can hold only device memory");
  return location->id;
}

}  // namespace

Status Malloc(Call& call, void** devPtr, size_t size) {
  return allocate_into(call, devPtr, MemoryKind::Device, size, 0);
}

Status MallocPitch(Call& call, void** devPtr, size_t* pitch, size_t width, size_t height) {
  HEDDLE_TRY(require(devPtr && pitch));
  HEDDLE_ASSIGN(cudaPitchedPtr memory, allocate_pitched(call, {width, height, 1}));
  *pitch = memory.pitch;
  return store(devPtr, memory.ptr);
}

Status Malloc3D(Call& call, cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  HEDDLE_TRY(require(pitchedDevPtr));
  return store(pitchedDevPtr, allocate_pitched(call, extent));
}

Status MallocManaged(Call& call, void** devPtr, size_t size, unsigned flags) {
  HEDDLE_TRY(require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
  return allocate_into(call, devPtr, MemoryKind::Managed, size, flags);
}

Status MallocHost(Call& call, void** ptr, size_t size) { return HostAlloc(call, ptr, size, cudaHostAllocDefault); }

Status HostAlloc(Call& call, void** ptr, size_t size, unsigned flags) {
  HEDDLE_TRY(require(flags < 2 * cudaHostAllocWriteCombined));
  return allocate_into(call, ptr, MemoryKind::Pinned, size, flags);
}

Status Free(Call& call, void* devPtr) { return free_device_memory(call, address_of(devPtr)); }

Status FreeHost(Call& call, void* ptr) { return free_pinned_memory(call, address_of(ptr)); }

Status HostRegister(Call& call, void* ptr, size_t size, unsigned flags) {
  return register_memory(call, address_of(ptr), size, flags);
}

Status HostUnregister(Call& call, void* ptr) { return unregister_memory(call, address_of(ptr)); }

Status HostGetDevicePointer(Call& call, void** devPtr, void* hostPtr, unsigned flags) {
  cudaPointerAttributes found = pointer_attributes(call, address_of(hostPtr));
  HEDDLE_TRY(require(flags == 0 && found.hostPointer && found.devicePointer));
  return store(devPtr, found.devicePointer);
}

Status HostGetFlags(Call& call, unsigned* flags, void* hostPtr) {
  const Allocation* found = find_allocation(call, address_of(hostPtr));
  HEDDLE_TRY(require(found && found->kind < MemoryKind::Managed));
  return store(flags, found->flags | cudaHostAllocMapped);
}

Status MemGetInfo(Call& call, size_t* free, size_t* total) {
  HEDDLE_ASSIGN(backend::MemoryInfo info, memory_info(call));
  if (free) *free = info.free;
  if (total) *total = info.total;
  return {};
}

Status PointerGetAttributes(Call& call, cudaPointerAttributes* attributes, const void* ptr) {
  return store(attributes, pointer_attributes(call, address_of(ptr)));
}

Status GetSymbolAddress(Call& call, void** devPtr, const void* symbol) {
  HEDDLE_ASSIGN(Variable variable, find_variable(call, symbol));
  return store(devPtr, variable.address);
}

Status GetSymbolSize(Call& call, size_t* size, const void* symbol) {
  HEDDLE_ASSIGN(Variable variable, find_variable(call, symbol));
  return store(size, variable.bytes);
}

Status MemPrefetchAsync(Call& call, const void* devPtr, size_t count, cudaMemLocation location, unsigned flags,
                        cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_TRY(require(flags == 0));
  return prefetch(call, address_of(devPtr), count, location, *found);
}

Status MemAdvise(Call& call, const void* devPtr, size_t count, cudaMemoryAdvise advice, cudaMemLocation location) {
  return advise(call, address_of(devPtr), count, advice, location);
}

Status MemRangeGetAttribute(Call& call, void* data, size_t dataSize, cudaMemRangeAttribute attribute,
                            const void* devPtr, size_t count) {
  HEDDLE_TRY(require(data && dataSize % sizeof(int) == 0));
  return range_attribute(call, address_of(devPtr), count, attribute, {static_cast<int*>(data), dataSize / sizeof(int)});
}

Status MemRangeGetAttributes(Call& call, void** data, size_t* dataSizes, cudaMemRangeAttribute* attributes,
                             size_t numAttributes, const void* devPtr, size_t count) {
  HEDDLE_TRY(require(data && dataSizes && attributes && numAttributes));
  for (size_t i = 0; i < numAttributes; ++i)
    HEDDLE_TRY(MemRangeGetAttribute(call, data[i], dataSizes[i], attributes[i], devPtr, count));
  return {};
}

// The host may touch managed memory while kernels run, so attaching it to a stream changes nothing.
Status StreamAttachMemAsync(Call& call, cudaStream_t stream, void* devPtr, size_t length, unsigned flags) {
  HEDDLE_ASSIGN(StreamRef target, use_stream(call, stream));
  HEDDLE_TRY(require(flags != cudaMemAttachSingle || stream || target->kind != backend::QueueKind::Legacy));
  const Allocation* found = find_allocation(call, address_of(devPtr));
  HEDDLE_TRY(require(found && found->kind == MemoryKind::Managed && (length == 0 || length == found->bytes)));
  return require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
}

Status MallocAsync(Call& call, void** devPtr, size_t size, cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_TRY(store(devPtr, nullptr));
  return store(devPtr, allocate_in_stream(call, found->context.device.current_pool, size, *found));
}

Status MallocFromPoolAsync(Call& call, void** devPtr, size_t size, cudaMemPool_t memPool, cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(store(devPtr, nullptr));
  return store(devPtr, allocate_in_stream(call, pool, size, *found));
}

Status FreeAsync(Call& call, void* devPtr, cudaStream_t stream) {
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  return free_in_stream(call, address_of(devPtr), *found);
}

Status DeviceGetDefaultMemPool(Call& call, cudaMemPool_t* memPool, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  return store(memPool, chosen->default_pool.get());
}

Status DeviceGetMemPool(Call& call, cudaMemPool_t* memPool, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  return store(memPool, chosen->current_pool.get());
}

Status DeviceSetMemPool(Call& call, int device, cudaMemPool_t memPool) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(require(&pool->device == chosen && pool->sharing != Pool::Sharing::Imported));
  return store(&chosen->current_pool, pool);
}

Status MemGetDefaultMemPool(Call& call, cudaMemPool_t* memPool, cudaMemLocation* location, cudaMemAllocationType type) {
  HEDDLE_ASSIGN(int device, pool_device(location, type));
  return DeviceGetDefaultMemPool(call, memPool, device);
}

Status MemGetMemPool(Call& call, cudaMemPool_t* memPool, cudaMemLocation* location, cudaMemAllocationType type) {
  HEDDLE_ASSIGN(int device, pool_device(location, type));
  return DeviceGetMemPool(call, memPool, device);
}

Status MemSetMemPool(Call& call, cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t memPool) {
  HEDDLE_ASSIGN(int device, pool_device(location, type));
  return DeviceSetMemPool(call, device, memPool);
}

Status MemPoolCreate(Call& call, cudaMemPool_t* memPool, const cudaMemPoolProps* poolProps) {
  HEDDLE_TRY(require(memPool && poolProps));
  HEDDLE_ASSIGN(int device, pool_device(&poolProps->location, poolProps->allocType));
  if (poolProps->handleTypes & ~cudaMemHandleTypePosixFileDescriptor)
    return refuse(cudaErrorNotSupported, "a pool can be shared only through a file descriptor");
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  std::shared_ptr<Pool> pool = create_pool(call, *chosen, poolProps->maxSize);
  if (poolProps->handleTypes) pool->sharing = Pool::Sharing::Exportable;
  return store(memPool, pool.get());
}

Status MemPoolDestroy(Call& call, cudaMemPool_t memPool) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  return destroy_pool(call, *pool);
}

Status MemPoolTrimTo(Call& call, cudaMemPool_t memPool, size_t minBytesToKeep) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  trim_pool(*pool, minBytesToKeep);
  return {};
}

Status MemPoolGetAttribute(Call& call, cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  return get_pool_attribute(*pool, attr, value);
}

Status MemPoolSetAttribute(Call& call, cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  return set_pool_attribute(*pool, attr, value);
}

Status MemPoolSetAccess(Call& call, cudaMemPool_t memPool, const cudaMemAccessDesc* descList, size_t count) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(require(descList || count == 0));
  for (const cudaMemAccessDesc& access : std::span(descList, count)) HEDDLE_TRY(set_pool_access(call, *pool, access));
  return {};
}

Status MemPoolGetAccess(Call& call, cudaMemAccessFlags* flags, cudaMemPool_t memPool, cudaMemLocation* location) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(require(location && location->type == cudaMemLocationTypeDevice));
  return store(flags,
               location->id == pool->device.ordinal ? cudaMemAccessFlagsProtReadWrite : pool->access[location->id]);
}

}  // namespace heddle::runtime::calls
