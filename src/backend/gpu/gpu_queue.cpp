#include "backend/gpu/gpu_queue.h"

#include "abi/library_work.h"
#include "backend/driver_formats.h"

namespace heddle::gpu {
namespace {

using backend::MemoryKind;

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
  CUDA_MEMCPY3D request = backend::driver_copy(copy, array_handle(to), array_handle(from), CU_MEMORYTYPE_UNIFIED);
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

Status GpuQueue::issue(const backend::ValueSteps& values) {
  static auto* batch =
      reinterpret_cast<decltype(&cuStreamBatchMemOp)>(context->driver_function("cuStreamBatchMemOp_v2"));
  if (!batch)
    return refuse(cudaErrorNotSupported,
                  "a stream can write or wait for a value only with the driver of CUDA 11.7 or later");
  std::vector<CUstreamBatchMemOpParams> operations = backend::driver_operations(values);
  return context->call(batch, handle, operations.size(), operations.data(), 0);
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
