#include "backend/gpu/gpu_queue.h"

#include "abi/library_work.h"

namespace heddle::gpu {
namespace {

using backend::MemoryKind;

CUmemorytype memory_type(const backend::CopyEnd& end) {
  return end.array                          ? CU_MEMORYTYPE_ARRAY
         : end.kind == MemoryKind::Pageable ? CU_MEMORYTYPE_HOST
                                            : CU_MEMORYTYPE_UNIFIED;
}

CUarray array_handle(const backend::CopyEnd& end) {
  return end.array ? static_cast<GpuArray&>(*end.array).handle : nullptr;
}

}  // namespace

Status GpuQueue::issue(const backend::Launch& launch) { return launch_kernel(launch, handle); }

Status GpuQueue::issue(const backend::Copy& copy) {
  const auto& [to, from, extent, deferred] = copy;
  // The driver reads pageable memory at once, and earlier work may still be writing it.
  if (deferred && !is_captured && from.kind == MemoryKind::Pageable) HEDDLE_TRY(synchronize());
  if (!to.array && !from.array && extent.height * extent.depth == 1)
    return context->call(driver.cuMemcpyAsync, to.address, from.address, extent.width, handle);
  CUDA_MEMCPY3D request{from.origin.x,
                        from.origin.y,
                        from.origin.z,
                        0,
                        memory_type(from),
                        pointer(from.address),
                        from.address,
                        array_handle(from),
                        nullptr,
                        from.pitch,
                        from.slice_rows,
                        to.origin.x,
                        to.origin.y,
                        to.origin.z,
                        0,
                        memory_type(to),
                        pointer(to.address),
                        to.address,
                        array_handle(to),
                        nullptr,
                        to.pitch,
                        to.slice_rows,
                        extent.width,
                        extent.height,
                        extent.depth};
  return context->call(driver.cuMemcpy3DAsync, &request, handle);
}

Status GpuQueue::issue(const backend::Fill& fill) {
  auto [width, height, depth] = fill.extent;
  if (fill.element_bytes == 1 && height * depth == 1)
    return context->call(driver.cuMemsetD8Async, fill.to.address, fill.value, width, handle);
  if (height == fill.to.slice_rows) height *= std::exchange(depth, 1);
  for (size_t slice = 0; slice < depth; ++slice) {
    auto fill_slice = [&](auto function) {
      return context->call(function, fill.to.address + slice * fill.to.slice_rows * fill.to.pitch, fill.to.pitch,
                           fill.value, width, height, handle);
    };
    HEDDLE_TRY(fill.element_bytes == 1   ? fill_slice(driver.cuMemsetD2D8Async)
               : fill.element_bytes == 2 ? fill_slice(driver.cuMemsetD2D16Async)
                                         : fill_slice(driver.cuMemsetD2D32Async));
  }
  return {};
}

Status GpuQueue::issue(const backend::HostCall& call) {
  if (call.work) {
    HEDDLE_TRY(context->enter_driver().status());
    return call.work->issue_on_gpu(handle);
  }
  if (is_captured) return context->call(driver.cuLaunchHostFunc, handle, call.function, call.data);
  CUstreamCallback run = [](CUstream, CUresult fault, void* data) {
    std::unique_ptr<backend::HostCall>(static_cast<backend::HostCall*>(data))->run(cudaError_t(fault));
  };
  auto* kept = new backend::HostCall(call);
  Status status = context->call(driver.cuStreamAddCallback, handle, run, kept, 0);
  if (!status.ok()) delete kept;
  return status;
}

}  // namespace heddle::gpu
