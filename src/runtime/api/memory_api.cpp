// The runtime API: allocation.
#include "runtime/api/api_call.h"
#include "runtime/memory.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

/// A failure leaves a null pointer, which is all that some programs check.
Status allocate_into(Call& call, void** out, MemoryKind kind, size_t bytes, unsigned flags) {
  HEDDLE_TRY(store(out, nullptr));
  return store(out, allocate(call, kind, bytes, flags));
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return api_call([&](Call& call) { return allocate_into(call, devPtr, MemoryKind::Device, size, 0); });
}

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(devPtr && pitch));
    HEDDLE_ASSIGN(cudaPitchedPtr memory, allocate_pitched(call, {width, height, 1}));
    *pitch = memory.pitch;
    return store(devPtr, memory.ptr);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(pitchedDevPtr));
    return store(pitchedDevPtr, allocate_pitched(call, extent));
  });
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    return allocate_into(call, devPtr, MemoryKind::Managed, size, flags);
  });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) { return cudaHostAlloc(ptr, size, cudaHostAllocDefault); }

cudaError_t cudaHostAlloc(void** ptr, size_t size, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(flags < 2 * cudaHostAllocWriteCombined));
    return allocate_into(call, ptr, MemoryKind::Pinned, size, flags);
  });
}

cudaError_t cudaFree(void* devPtr) {
  return api_call([&](Call& call) { return free_device_memory(call, address_of(devPtr)); });
}

cudaError_t cudaFreeHost(void* ptr) {
  return api_call([&](Call& call) { return free_pinned_memory(call, address_of(ptr)); });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  return api_call([&](Call& call) { return register_memory(call, address_of(ptr), size, flags); });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return api_call([&](Call& call) { return unregister_memory(call, address_of(ptr)); });
}

cudaError_t cudaHostGetDevicePointer(void** devPtr, void* hostPtr, unsigned flags) {
  return api_call([&](Call& call) {
    cudaPointerAttributes found = pointer_attributes(call, address_of(hostPtr));
    HEDDLE_TRY(require(flags == 0 && found.hostPointer && found.devicePointer));
    return store(devPtr, found.devicePointer);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* hostPtr) {
  return api_call([&](Call& call) {
    const Allocation* found = find_allocation(call, address_of(hostPtr));
    HEDDLE_TRY(require(found && found->kind < MemoryKind::Managed));
    return store(flags, found->flags | cudaHostAllocMapped);
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(backend::MemoryInfo info, memory_info(call));
    if (free) *free = info.free;
    if (total) *total = info.total;
    return {};
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return api_call([&](Call& call) { return store(attributes, pointer_attributes(call, address_of(ptr))); });
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Variable variable, find_variable(call, symbol));
    return store(devPtr, variable.address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(Variable variable, find_variable(call, symbol));
    return store(size, variable.bytes);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(require(flags == 0));
    return prefetch(call, address_of(devPtr), count, location, *found);
  });
}

cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice, cudaMemLocation location) {
  return api_call([&](Call& call) { return advise(call, address_of(devPtr), count, advice, location); });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataSize, cudaMemRangeAttribute attribute, const void* devPtr,
                                     size_t count) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(data && dataSize % sizeof(int) == 0));
    return range_attribute(call, address_of(devPtr), count, attribute,
                           {static_cast<int*>(data), dataSize / sizeof(int)});
  });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataSizes, cudaMemRangeAttribute* attributes,
                                      size_t numAttributes, const void* devPtr, size_t count) {
  cudaError_t error = api_call([&](Call&) { return require(data && dataSizes && attributes && numAttributes); });
  for (size_t i = 0; error == cudaSuccess && i < numAttributes; ++i)
    error = cudaMemRangeGetAttribute(data[i], dataSizes[i], attributes[i], devPtr, count);
  return error;
}

// The host may touch managed memory while kernels run, so attaching it to a stream changes nothing.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* devPtr, size_t length, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(use_stream(call, stream).status());
    const Allocation* found = find_allocation(call, address_of(devPtr));
    HEDDLE_TRY(require(found && found->kind == MemoryKind::Managed && (length == 0 || length == found->bytes)));
    return require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
  });
}

cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(store(devPtr, nullptr));
    return store(devPtr, allocate_in_stream(call, found->context.device.current_pool, size, *found));
  });
}

cudaError_t cudaMallocFromPoolAsync(void** devPtr, size_t size, cudaMemPool_t memPool, cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    HEDDLE_TRY(store(devPtr, nullptr));
    return store(devPtr, allocate_in_stream(call, pool, size, *found));
  });
}

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t stream) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return free_in_stream(call, address_of(devPtr), *found);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* memPool, int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    return store(memPool, chosen->default_pool.get());
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* memPool, int device) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    return store(memPool, chosen->current_pool.get());
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    HEDDLE_TRY(require(&pool->device == chosen));
    return store(&chosen->current_pool, pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* memPool, const cudaMemPoolProps* poolProps) {
  return device_call([&](Call& call) {
    HEDDLE_TRY(require(memPool && poolProps && poolProps->allocType != cudaMemAllocationTypeInvalid &&
                       poolProps->location.type != cudaMemLocationTypeInvalid));
    if (poolProps->handleTypes || poolProps->location.type != cudaMemLocationTypeDevice ||
        poolProps->allocType != cudaMemAllocationTypePinned)
      return refuse(cudaErrorNotSupported,
                    "a pool can hold only device memory, and cannot be shared between processes");
    HEDDLE_ASSIGN(Device * chosen, call.device(poolProps->location.id));
    return store(memPool, create_pool(call, *chosen, poolProps->maxSize).get());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    return destroy_pool(call, *pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
  return device_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    trim_pool(*pool, minBytesToKeep);
    return {};
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    return get_pool_attribute(*pool, attr, value);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    return set_pool_attribute(*pool, attr, value);
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const cudaMemAccessDesc* descList, size_t count) {
  return device_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    HEDDLE_TRY(require(descList || count == 0));
    for (const cudaMemAccessDesc& access : std::span(descList, count)) HEDDLE_TRY(set_pool_access(call, *pool, access));
    return {};
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t memPool, cudaMemLocation* location) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
    HEDDLE_TRY(require(location && location->type == cudaMemLocationTypeDevice));
    return store(flags,
                 location->id == pool->device.ordinal ? cudaMemAccessFlagsProtReadWrite : pool->access[location->id]);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
