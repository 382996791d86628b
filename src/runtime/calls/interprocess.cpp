// The calls on memory and events that processes share.
#include <bit>

#include "runtime/calls/calls.h"
#include "runtime/memory.h"

namespace heddle::runtime::calls {
namespace {

template <class Handle>
Status store_handle(Handle* out, const Result<backend::SharingHandle>& handle) {
  return handle.ok() ? store(out, std::bit_cast<Handle>(*handle)) : handle.status();
}

}  // namespace

Status IpcGetMemHandle(Call& call, cudaIpcMemHandle_t* handle, void* devPtr) {
  const Allocation* found = find_allocation(call, address_of(devPtr));
  if (!handle || !found || found->kind != MemoryKind::Device || found->origin != Allocation::Origin::Program)
    return refuse(cudaErrorInvalidValue, "cudaIpcGetMemHandle shares only memory from cudaMalloc");
  std::shared_ptr<backend::Context> owner = found->context->backend;
  Address address = found->address;
  size_t bytes = found->bytes;
  return store_handle(handle, call.unlocked([&] { return owner->export_memory(address, bytes); }));
}

Status IpcOpenMemHandle(Call& call, void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  HEDDLE_TRY(require(devPtr && flags <= cudaIpcMemLazyEnablePeerAccess));
  HEDDLE_ASSIGN(auto range, call.context().backend->import_memory(std::bit_cast<backend::SharingHandle>(handle)));
  Allocation* found = find_allocation(call, range.first);
  if (!found)
    found = &add_allocation(
        call, {range.first, range.second, MemoryKind::Device, Allocation::Origin::Imported, &call.context()});
  ++found->openings;
  return store(devPtr, range.first);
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

}  // namespace heddle::runtime::calls
