// A GPU's context and its memory.
#include "backend/gpu/gpu_context.h"

#include <dlfcn.h>

#include "backend/gpu/gpu_queue.h"

namespace heddle::gpu {
namespace {

using backend::Address;
using backend::MemoryKind;

/// The errors after which a context can only be reset.
bool is_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

Status GpuContext::note(CUresult result) {
  if (is_fault(result) && fault_.exchange(result) == CUDA_SUCCESS) {
    const std::string* kernel = last_kernel_;
    hint(std::string("a kernel failed on the GPU: ") + error_text(result) +
         (kernel ? "; the last one launched was " + quoted_name(*kernel) : ""));
  }
  return check(result);
}

void GpuContext::close() {
  closed_ = true;
  if (is_primary_) {
    driver.cuDevicePrimaryCtxReset(device_);
    driver.cuDevicePrimaryCtxRelease(device_);
  } else {
    driver.cuCtxDestroy(context_);
  }
}

Result<bool> GpuContext::enter_driver() {
  HEDDLE_TRY(call([] { return CUDA_SUCCESS; }));
  return true;
}

void* GpuContext::driver_function(const char* symbol) { return dlsym(driver.library, symbol); }

Result<size_t> GpuContext::limit(cudaLimit limit) {
  size_t value = 0;
  HEDDLE_TRY(call(driver.cuCtxGetLimit, &value, CUlimit(limit)));
  return value;
}

Status GpuContext::set_peer_access(Context& peer, bool enabled) {
  CUcontext other = static_cast<GpuContext&>(peer).context_;
  Status status = enabled ? call(driver.cuCtxEnablePeerAccess, other, 0) : call(driver.cuCtxDisablePeerAccess, other);
  return status.code() == cudaErrorPeerAccessAlreadyEnabled ? Status() : status;  // By a pool.
}

Result<Address> GpuContext::allocate(MemoryKind kind, size_t bytes, unsigned flags) {
  if (kind == MemoryKind::Pinned) {
    void* host = nullptr;
    HEDDLE_TRY(call(driver.cuMemHostAlloc, &host, bytes, flags));
    return reinterpret_cast<Address>(host);
  }
  CUdeviceptr address = 0;
  HEDDLE_TRY(kind == MemoryKind::Managed ? call(driver.cuMemAllocManaged, &address, bytes, flags)
                                         : call(driver.cuMemAlloc, &address, bytes));
  return address;
}

Status GpuContext::release(MemoryKind kind, Address address, size_t) {
  if (kind == MemoryKind::Registered) return call(driver.cuMemHostUnregister, pointer(address));
  return kind == MemoryKind::Pinned ? call(driver.cuMemFreeHost, pointer(address)) : call(driver.cuMemFree, address);
}

Result<Address> GpuContext::register_memory(Address host, size_t bytes, unsigned flags) {
  CUdeviceptr address = 0;
  HEDDLE_TRY(call(driver.cuMemHostRegister, pointer(host), bytes, flags));
  HEDDLE_TRY(call(driver.cuMemHostGetDevicePointer, &address, pointer(host), 0));
  return address;
}

Result<backend::MemoryInfo> GpuContext::memory_info() {
  backend::MemoryInfo info;
  HEDDLE_TRY(call(driver.cuMemGetInfo, &info.free, &info.total));
  return info;
}

Result<backend::SharingHandle> GpuContext::export_memory(Address address, size_t) {
  backend::SharingHandle handle{};
  HEDDLE_TRY(call(driver.export_memory, &handle, address));
  return handle;
}

Result<std::pair<Address, size_t>> GpuContext::import_memory(const backend::SharingHandle& handle) {
  CUdeviceptr address = 0, start = 0;
  size_t bytes = 0;
  HEDDLE_TRY(call(driver.import_memory, &address, handle, cudaIpcMemLazyEnablePeerAccess));
  HEDDLE_TRY(call(driver.get_address_range, &start, &bytes, address));
  return std::pair<Address, size_t>(address, start + bytes - address);
}

Status GpuContext::close_imported(Address address) { return call(driver.close_imported, address); }

Status GpuContext::advise(Address address, size_t bytes, cudaMemoryAdvise advice, int device) {
  return call(driver.advise, address, bytes, CUmem_advise(advice), device);
}

Status GpuContext::prefetch(Address address, size_t bytes, int device, backend::Queue& queue) {
  return call(driver.prefetch, address, bytes, device, static_cast<GpuQueue&>(queue).handle);
}

Result<std::shared_ptr<backend::Queue>> GpuContext::create_queue(backend::QueueKind kind, int priority) {
  if (kind == backend::QueueKind::Legacy) return {std::make_shared<GpuQueue>(*this, CU_STREAM_LEGACY, nullptr)};
  CUstream stream = nullptr;
  HEDDLE_TRY(call(driver.cuStreamCreateWithPriority, &stream, kind == backend::QueueKind::NonBlocking, priority));
  return {std::make_shared<GpuQueue>(*this, stream, driver.cuStreamDestroy)};
}

Result<std::shared_ptr<backend::Marker>> GpuContext::create_marker(unsigned event_flags) {
  CUevent event = nullptr;
  HEDDLE_TRY(call(driver.cuEventCreate, &event, event_flags));
  return {std::make_shared<GpuMarker>(*this, event, driver.cuEventDestroy)};
}

Result<std::shared_ptr<backend::Marker>> GpuContext::import_marker(const backend::SharingHandle& handle) {
  CUevent event = nullptr;
  HEDDLE_TRY(call(driver.import_event, &event, handle));
  return {std::make_shared<GpuMarker>(*this, event, driver.cuEventDestroy)};
}

}  // namespace heddle::gpu
