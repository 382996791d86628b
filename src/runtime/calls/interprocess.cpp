// The calls on memory, pools and events that processes share. A pool's allocations are shared one by one, as those of
// cudaMalloc are, so its file descriptor carries nothing but the right to import them.
#include <bit>

#include "os/memory.h"
#include "runtime/calls/calls.h"
#include "runtime/memory.h"

namespace heddle::runtime::calls {
namespace {

template <class Handle>
Status store_handle(Handle* out, const Result<backend::SharingHandle>& handle) {
  return handle.ok() ? store(out, std::bit_cast<Handle>(*handle)) : handle.status();
}

template <class Handle>
Status export_allocation(Call& call, Handle* handle, const Allocation& allocation) {
  std::shared_ptr<backend::Context> owner = allocation.context->backend;
  Address address = allocation.address;
  size_t bytes = allocation.bytes;
  return store_handle(handle, call.unlocked([&] { return owner->export_memory(address, bytes); }));
}

Status import_allocation(Call& call, void** devPtr, const backend::SharingHandle& handle, std::shared_ptr<Pool> pool) {
  HEDDLE_ASSIGN(auto range, call.context().backend->import_memory(handle));
  Allocation* found = find_allocation(call, range.first);
  if (!found)
    found = &add_allocation(
        call, {range.first, range.second, MemoryKind::Device, Allocation::Origin::Imported, &call.context()});
  found->pool = std::move(pool);
  ++found->openings;
  return store(devPtr, range.first);
}

Status require_descriptor(cudaMemAllocationHandleType type, unsigned flags) {
  if (type == cudaMemHandleTypePosixFileDescriptor) return require(!flags);
  return refuse(cudaErrorInvalidValue, "a pool can be shared only through a file descriptor");
}

}  // namespace

Status IpcGetMemHandle(Call& call, cudaIpcMemHandle_t* handle, void* devPtr) {
  const Allocation* found = find_allocation(call, address_of(devPtr));
  if (!handle || !found || found->kind != MemoryKind::Device || found->origin != Allocation::Origin::Program)
    return refuse(cudaErrorInvalidValue, "cudaIpcGetMemHandle shares only memory from cudaMalloc");
  return export_allocation(call, handle, *found);
}

Status IpcOpenMemHandle(Call& call, void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  HEDDLE_TRY(require(devPtr && flags <= cudaIpcMemLazyEnablePeerAccess));
  return import_allocation(call, devPtr, std::bit_cast<backend::SharingHandle>(handle), nullptr);
}

Status IpcCloseMemHandle(Call& call, void* devPtr) { return close_imported_memory(call, address_of(devPtr)); }

Status IpcGetEventHandle(Call& call, cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  HEDDLE_ASSIGN(EventRef found, call.runtime.events.find(event));
  if (!(found->flags & cudaEventInterprocess))
    return refuse(cudaErrorInvalidResourceHandle,
                  "an event can be shared only if it was made with cudaEventInterprocess");
  return store_handle(handle, found->marker->share());
}

Status IpcOpenEventHandle(Call& call, cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  HEDDLE_TRY(require(event));
  Context& context = call.context();
  HEDDLE_ASSIGN(auto marker, context.backend->import_marker(std::bit_cast<backend::SharingHandle>(handle)));
  auto opened = std::make_shared<Event>(Event{context, marker, cudaEventDisableTiming | cudaEventInterprocess});
  return store(event, call.runtime.events.add(opened, &context));
}

Status MemPoolExportToShareableHandle(Call& call, void* shareableHandle, cudaMemPool_t memPool,
                                      cudaMemAllocationHandleType handleType, unsigned flags) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(require(shareableHandle));
  HEDDLE_TRY(require_descriptor(handleType, flags));
  if (pool->sharing != Pool::Sharing::Exportable)
    return refuse(cudaErrorInvalidValue, "a pool can be exported only if it was made here with `handleTypes` set");
  return store(static_cast<int*>(shareableHandle), os::create_memory_file(1));
}

Status MemPoolImportFromShareableHandle(Call& call, cudaMemPool_t* memPool, void* shareableHandle,
                                        cudaMemAllocationHandleType handleType, unsigned flags) {
  HEDDLE_TRY(require(memPool));
  HEDDLE_TRY(require_descriptor(handleType, flags));
  if (!os::is_memory_file(int(address_of(shareableHandle))))
    return refuse(cudaErrorInvalidValue,
                  "the handle is no descriptor of a pool; pass the number itself, not its address");
  std::shared_ptr<Pool> pool = create_pool(call, call.context().device, 0);
  pool->sharing = Pool::Sharing::Imported;
  return store(memPool, pool.get());
}

Status MemPoolExportPointer(Call& call, cudaMemPoolPtrExportData* exportData, void* ptr) {
  const Allocation* found = find_allocation(call, address_of(ptr));
  if (!exportData || !found || found->address != address_of(ptr) || !found->pool ||
      found->pool->sharing != Pool::Sharing::Exportable)
    return refuse(cudaErrorInvalidValue, "only an allocation from a pool that has `handleTypes` set can be exported");
  return export_allocation(call, exportData, *found);
}

Status MemPoolImportPointer(Call& call, void** ptr, cudaMemPool_t memPool, cudaMemPoolPtrExportData* exportData) {
  HEDDLE_ASSIGN(auto pool, call.runtime.pools.find(memPool, cudaErrorInvalidValue));
  HEDDLE_TRY(require(ptr && exportData && pool->sharing == Pool::Sharing::Imported));
  return import_allocation(call, ptr, std::bit_cast<backend::SharingHandle>(*exportData), pool);
}

}  // namespace heddle::runtime::calls
