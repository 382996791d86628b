// Allocation, pools, virtual memory, and sharing between processes.
#include "sweep.h"

namespace {

void sweep_allocation() {
  PAIR(cudaMalloc, cuMemAlloc, out, 64);
  CALL(cudaMallocPitch, out, out, 64, 2);
  CALL(cuMemAllocPitch, out, out, 64, 2, 4);
  CALL(cudaMalloc3D, out, cudaExtent{64, 2, 2});
  PAIR(cudaMallocManaged, cuMemAllocManaged, out, 64, cudaMemAttachGlobal);
  PAIR(cudaMallocHost, cuMemAllocHost, out, 64);
  PAIR(cudaHostAlloc, cuMemHostAlloc, out, 64, 0);
  PAIR(cudaFree, cuMemFree, may(MADE(void*, cudaMalloc, 64)));
  PAIR(cudaFreeHost, cuMemFreeHost, may(MADE(void*, cudaMallocHost, 64)));
  PAIR(cudaHostRegister, cuMemHostRegister, page, kBytes, 0);
  PAIR(cudaHostUnregister, cuMemHostUnregister, (NEED(cudaHostRegister(page, kBytes, 0)), page));
  PAIR(cudaHostGetDevicePointer, cuMemHostGetDevicePointer, out, pinned, 0);
  PAIR(cudaHostGetFlags, cuMemHostGetFlags, out, pinned);
  BOTH(MemGetInfo, may(out), may(out));
  CALL(cuMemGetAddressRange, may(out), may(out), memory);
  CALL(cudaPointerGetAttributes, out, may(memory));
  CALL(cuPointerGetAttribute, out, CU_POINTER_ATTRIBUTE_RANGE_SIZE, memory);
  CALL(cuPointerGetAttributes, 1, to(CU_POINTER_ATTRIBUTE_RANGE_SIZE), to(+out), may(memory));
  CALL(cuPointerSetAttribute, out, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
  CALL(cudaGetSymbolAddress, out, host_variable);
  CALL(cudaGetSymbolSize, out, host_variable);
}

void sweep_managed() {
  size_t size = kBytes, first = 0;
  BOTH(MemPrefetchAsync, managed, kBytes, kDevice, 0, stream);
  OLDER("cuMemPrefetchAsync", PFN_cuMemPrefetchAsync_v8000, managed, kBytes, 0, stream);
  BOTH(MemPrefetchBatchAsync, &managed, &size, 1, &kDevice, &first, 1, 0, stream);
  BOTH(MemDiscardAndPrefetchBatchAsync, &managed, &size, 1, &kDevice, &first, 1, 0, stream);
  BOTH(MemDiscardBatchAsync, &managed, &size, 1, 0, stream);
  BOTH(MemAdvise, managed, kBytes, cudaMemAdviseSetReadMostly, kDevice);
  OLDER("cuMemAdvise", PFN_cuMemAdvise_v8000, managed, kBytes, cudaMemAdviseSetReadMostly, 0);
  BOTH(MemRangeGetAttribute, out, 4, cudaMemRangeAttributeReadMostly, managed, kBytes);
  BOTH(MemRangeGetAttributes, to(+out), to(size_t{4}), to(cudaMemRangeAttributeReadMostly), 1, managed, kBytes);
  BOTH(StreamAttachMemAsync, stream, managed, 0, cudaMemAttachGlobal);
}

void sweep_pools() {
  cudaMemPool_t pool = MADE(cudaMemPool_t, cudaMemPoolCreate, &kPool);
  PAIR(cudaMallocAsync, cuMemAllocAsync, out, 64, stream);
  PAIR(cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync, out, 64, pool, stream);
  PAIR(cudaFreeAsync, cuMemFreeAsync, may(MADE(void*, cudaMallocAsync, 64, stream)), stream);
  BOTH(DeviceGetDefaultMemPool, out, 0);
  BOTH(DeviceGetMemPool, out, 0);
  BOTH(DeviceSetMemPool, 0, pool);
  BOTH(MemGetDefaultMemPool, out, &kDevice, kPool.allocType);
  BOTH(MemGetMemPool, out, &kDevice, kPool.allocType);
  BOTH(MemSetMemPool, &kDevice, kPool.allocType, pool);
  BOTH(MemPoolCreate, out, &kPool);
  BOTH(MemPoolDestroy, MADE(cudaMemPool_t, cudaMemPoolCreate, &kPool));
  BOTH(MemPoolTrimTo, pool, 0);
  BOTH(MemPoolGetAttribute, pool, cudaMemPoolAttrReleaseThreshold, out);
  BOTH(MemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, out);
  BOTH(MemPoolGetAccess, out, pool, &kDevice);
  BOTH(MemPoolSetAccess, pool, to(cudaMemAccessDesc{kDevice, cudaMemAccessFlagsProtReadWrite}), 1);
}

void sweep_shared_pools(const Shared& shared) {
  constexpr auto kFile = cudaMemHandleTypePosixFileDescriptor;
  cudaMemPoolProps properties{kPool.allocType, kFile, kDevice};
  cudaMemPool_t pool = MADE(cudaMemPool_t, cudaMemPoolCreate, &properties);
  auto* file = reinterpret_cast<void*>(intptr_t{MADE(int, cudaMemPoolExportToShareableHandle, pool, kFile, 0)});
  BOTH(MemPoolExportToShareableHandle, out, pool, kFile, 0);
  BOTH(MemPoolImportFromShareableHandle, out, file, kFile, 0);
  BOTH(MemPoolExportPointer, out, MADE(void*, cudaMallocFromPoolAsync, 64, pool, stream));
  // A pointer's data has the form of cudaIpcGetMemHandle's.
  BOTH(MemPoolImportPointer, out, MADE(cudaMemPool_t, cudaMemPoolImportFromShareableHandle, file, kFile, 0),
       &shared.memory);
}

void sweep_virtual_memory() {
  constexpr auto kFile = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  CUmemAllocationProp kind{CU_MEM_ALLOCATION_TYPE_PINNED, kFile, {CU_MEM_LOCATION_TYPE_DEVICE}};
  size_t size = MADE(size_t, cuMemGetAllocationGranularity, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  auto created = [&] { return MADE(CUmemGenericAllocationHandle, cuMemCreate, size, &kind, 0); };
  auto reserved = [&] { return MADE(CUdeviceptr, cuMemAddressReserve, size, 0, 0, 0); };
  auto pointer = [](unsigned long long number) { return reinterpret_cast<void*>(number); };
  auto handle = created();
  auto mapped = [&] {
    CUdeviceptr address = reserved();
    return NEED(cuMemMap(address, size, 0, handle, 0)), pointer(address);
  };
  void* address = mapped();
  CALL(cuMemGetAllocationGranularity, out, &kind, 0);
  CALL(cuMemAddressReserve, out, size, 0, 0, 0);
  CALL(cuMemAddressFree, pointer(reserved()), size);
  CALL(cuMemCreate, out, size, &kind, 0);
  CALL(cuMemRelease, pointer(created()));
  CALL(cuMemRetainAllocationHandle, out, address);
  CALL(cuMemGetAllocationPropertiesFromHandle, out, pointer(handle));
  CALL(cuMemExportToShareableHandle, out, pointer(handle), kFile, 0);
  CALL(cuMemImportFromShareableHandle, out, MADE(int, cuMemExportToShareableHandle, handle, kFile, 0), kFile);
  CALL(cuMemMap, pointer(reserved()), size, 0, pointer(handle), 0);
  CALL(cuMemUnmap, mapped(), size);
  CALL(cuMemSetAccess, address, size, to(CUmemAccessDesc{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}), 1);
  CALL(cuMemGetAccess, out, &kind.location, address);
}

}  // namespace

void sweep_memory(const Shared& shared) {
  sweep_allocation();
  sweep_managed();
  sweep_pools();
  sweep_virtual_memory();
  BOTH(IpcGetMemHandle, out, memory);
  BOTH(IpcOpenMemHandle, out, shared.memory, cudaIpcMemLazyEnablePeerAccess);
  BOTH(IpcCloseMemHandle, MADE(void*, cudaIpcOpenMemHandle, shared.memory, cudaIpcMemLazyEnablePeerAccess));
  BOTH(IpcGetEventHandle, out, MADE(CUevent, cudaEventCreateWithFlags, cudaEventInterprocess | cudaEventDisableTiming));
  BOTH(IpcOpenEventHandle, out, shared.event);
  sweep_shared_pools(shared);
}
