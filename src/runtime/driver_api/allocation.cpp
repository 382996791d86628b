// The driver API: allocation, and what is known of a pointer.
#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

/// `allocation` is null for memory that CUDA does not know, of which every attribute is zero.
Status pointer_attribute(Call& call, const Allocation* allocation, Address address, CUpointer_attribute attribute,
                         void* data) {
  auto give = [&]<class T>(T value) { return store(static_cast<T*>(data), allocation ? value : T()); };
  const Allocation unknown;
  const Allocation& found = allocation ? *allocation : unknown;
  cudaPointerAttributes sides = pointer_attributes(call, address);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(found.pool ? nullptr : found.context);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give(unsigned(found.kind >= MemoryKind::Managed ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(sides.devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return store(static_cast<void**>(data), sides.hostPointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(unsigned(found.kind == MemoryKind::Managed));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return store(static_cast<int*>(data), sides.device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(found.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give(found.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED: return give(1U);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return give(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return give(found.pool.get());
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return give(unsigned(found.copies_are_synchronous));
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return give(0U);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: {
      if (!allocation) return give(uint64_t{0});
      uint64_t& id = note_on(DriverState::of(call).buffer_ids, call.runtime.allocations[found.address]);
      return give(id ? id : id = ++call.runtime.last_id);
    }
    default:
      return refuse(cudaErrorNotSupported, "pointer attribute " + std::to_string(attribute) + " is not supported");
  }
}

}  // namespace

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(address && bytes));
    return store(address, allocate(call, MemoryKind::Device, bytes));
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t widthInBytes, size_t height,
                         unsigned elementSizeBytes) {
  bool is_valid = widthInBytes && height && (elementSizeBytes == 4 || elementSizeBytes == 8 || elementSizeBytes == 16);
  return is_valid ? CoreCall(calls::MallocPitch)(address, pitch, widthInBytes, height) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return bytes ? CoreCall(calls::MallocManaged)(address, bytes, flags) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_context([&](Call& call) { return free_device_memory(call, address); }, pointer_to(address));
}

CUresult cuMemFreeHost(void* pointer) {
  return in_context([&](Call& call) { return free_pinned_memory(call, address_of(pointer)); }, pointer);
}

CUresult cuMemHostUnregister(void* pointer) {
  return in_context([&](Call& call) { return unregister_memory(call, address_of(pointer)); }, pointer);
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return in_context([&](Call& call) -> Status {
    const Allocation* found = find_allocation(call, address);
    HEDDLE_TRY(require(found, cudaErrorSymbolNotFound));
    store_if_wanted(base, found->address);
    store_if_wanted(bytes, found->bytes);
    return {};
  });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return with_devices([&](Call& call) {
    const Allocation* found = find_allocation(call, address);
    HEDDLE_TRY(require(found && (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || found->kind != MemoryKind::Device)));
    return pointer_attribute(call, found, address, attribute, data);
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return with_devices([&](Call& call) {
    Allocation* found = find_allocation(call, address);
    HEDDLE_TRY(require(found && value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS));
    return store(&found->copies_are_synchronous, *static_cast<const unsigned*>(value));
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data, CUdeviceptr address) {
  return with_devices([&](Call& call) -> Status {
    HEDDLE_TRY(require(count && attributes && data));
    for (unsigned index = 0; index < count; ++index)
      HEDDLE_TRY(pointer_attribute(call, find_allocation(call, address), address, attributes[index], data[index]));
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::runtime
