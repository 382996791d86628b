// The driver API: copies and fills.
#include "runtime/driver_api/driver_call.h"
#include "runtime/transfer.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace heddle::runtime {
namespace {

/// One end of a copy, as the driver API describes it.
struct End {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;

  void* pointer() const {
    return type == CU_MEMORYTYPE_ARRAY  ? nullptr
           : type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host)
                                        : pointer_to(device);
  }
  cudaArray_t texels() const { return type == CU_MEMORYTYPE_ARRAY ? cudaArray_t(array) : nullptr; }
  bool is_valid() const { return type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED; }
};

cudaMemcpyKind direction(const End& to, const End& from) {
  if (to.type == CU_MEMORYTYPE_UNIFIED || from.type == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
  return cudaMemcpyKind((to.type != CU_MEMORYTYPE_HOST) + 2 * (from.type != CU_MEMORYTYPE_HOST));
}

CUresult copy_1d(Address to, Address from, size_t bytes, cudaMemcpyKind kind, OptionalStream stream,
                 Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        return run_copy(call, make_copy(call, pointer_to(to), pointer_to(from), bytes, kind), stream);
      },
      stream.value_or(nullptr), caller);
}

CUresult copy_3d(const CUDA_MEMCPY3D* copy, OptionalStream stream, Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_ASSIGN(cudaMemcpy3DParms request, runtime_copy(copy));
        return run_copy(call, make_copy(call, request, ArrayUnit::Bytes), stream);
      },
      stream.value_or(nullptr), caller);
}

CUresult copy_2d(const CUDA_MEMCPY2D* copy, OptionalStream stream, Caller caller = {}) {
  if (!copy) return CUDA_ERROR_INVALID_VALUE;
  const CUDA_MEMCPY2D& c = *copy;
  CUDA_MEMCPY3D slab{.srcXInBytes = c.srcXInBytes,
                     .srcY = c.srcY,
                     .srcMemoryType = c.srcMemoryType,
                     .srcHost = c.srcHost,
                     .srcDevice = c.srcDevice,
                     .srcArray = c.srcArray,
                     .srcPitch = c.srcPitch,
                     .dstXInBytes = c.dstXInBytes,
                     .dstY = c.dstY,
                     .dstMemoryType = c.dstMemoryType,
                     .dstHost = c.dstHost,
                     .dstDevice = c.dstDevice,
                     .dstArray = c.dstArray,
                     .dstPitch = c.dstPitch,
                     .WidthInBytes = c.WidthInBytes,
                     .Height = c.Height,
                     .Depth = 1};
  return copy_3d(&slab, stream, caller);
}

/// With no stream, a copy between contexts is ordered after the work of both, and before their later work.
CUresult copy_peer(const CUDA_MEMCPY3D_PEER* copy, OptionalStream stream, Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_TRY(require(copy));
        for (CUcontext handle : {copy->srcContext, copy->dstContext}) {
          if (!handle || stream) continue;
          HEDDLE_ASSIGN(auto context, find_context(call, handle));
          if (context->is_open) HEDDLE_TRY(synchronize(call, *context));
        }
        auto plain = std::bit_cast<CUDA_MEMCPY3D>(*copy);
        HEDDLE_ASSIGN(cudaMemcpy3DParms request, runtime_copy(&plain));
        HEDDLE_TRY(run_copy(call, make_copy(call, request, ArrayUnit::Bytes), stream));
        return stream ? Status() : synchronize(call, call.context());
      },
      caller);
}

CUresult copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                   OptionalStream stream, Caller caller = {}) {
  CUDA_MEMCPY3D_PEER copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = from,
                          .srcContext = from_context,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = to,
                          .dstContext = to_context,
                          .WidthInBytes = bytes,
                          .Height = 1,
                          .Depth = 1};
  return copy_peer(&copy, stream, caller);
}

/// The width is in elements.
template <class Element>
CUresult fill(CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height, OptionalStream stream,
              Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        return run_fill(call, make_fill(call, {pointer_to(to), pitch}, value, sizeof value, {width, height, 1}),
                        stream);
      },
      stream.value_or(nullptr), caller);
}

}  // namespace

Result<cudaMemcpy3DParms> runtime_copy(const CUDA_MEMCPY3D* copy) {
  HEDDLE_TRY(require(copy));
  const CUDA_MEMCPY3D& c = *copy;
  End to{c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray},
      from{c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray};
  HEDDLE_TRY(require(to.is_valid() && from.is_valid() && c.srcLOD == 0 && c.dstLOD == 0));
  // A pitch or a height of 0 means that the rows or the slices have no padding.
  auto memory = [&](const End& end, size_t pitch, size_t rows) {
    return cudaPitchedPtr{end.pointer(), pitch ? pitch : c.WidthInBytes, c.WidthInBytes, rows ? rows : c.Height};
  };
  return cudaMemcpy3DParms{from.texels(),
                           {c.srcXInBytes, c.srcY, c.srcZ},
                           memory(from, c.srcPitch, c.srcHeight),
                           to.texels(),
                           {c.dstXInBytes, c.dstY, c.dstZ},
                           memory(to, c.dstPitch, c.dstHeight),
                           {c.WidthInBytes, c.Height, c.Depth},
                           direction(to, from)};
}

extern "C" {

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
  return copy_1d(dst, src, bytes, cudaMemcpyDefault, std::nullopt);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy_1d(dst, src, bytes, cudaMemcpyDefault, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr dst, const void* src, size_t bytes) {
  return copy_1d(dst, address_of(src), bytes, cudaMemcpyHostToDevice, std::nullopt);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t bytes, CUstream stream) {
  return copy_1d(dst, address_of(src), bytes, cudaMemcpyHostToDevice, stream);
}

CUresult cuMemcpyDtoH(void* dst, CUdeviceptr src, size_t bytes) {
  return copy_1d(address_of(dst), src, bytes, cudaMemcpyDeviceToHost, std::nullopt);
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy_1d(address_of(dst), src, bytes, cudaMemcpyDeviceToHost, stream);
}

CUresult cuMemcpyDtoD(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
  return copy_1d(dst, src, bytes, cudaMemcpyDeviceToDevice, std::nullopt);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
  return copy_1d(dst, src, bytes, cudaMemcpyDeviceToDevice, stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copy_2d(copy, std::nullopt); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) { return copy_2d(copy, stream); }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copy_3d(copy, std::nullopt); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) { return copy_3d(copy, stream); }

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) { return copy_peer(copy, std::nullopt); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) { return copy_peer(copy, stream); }

CUresult cuMemcpyPeer(CUdeviceptr dst, CUcontext dstContext, CUdeviceptr src, CUcontext srcContext, size_t bytes) {
  return copy_peer(dst, dstContext, src, srcContext, bytes, std::nullopt);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext dstContext, CUdeviceptr src, CUcontext srcContext, size_t bytes,
                           CUstream stream) {
  return copy_peer(dst, dstContext, src, srcContext, bytes, stream);
}

CUresult cuMemcpyHtoA(CUarray dst, size_t dstOffset, const void* src, size_t bytes) {
  return CoreCall(calls::MemcpyToArray)(dst, dstOffset, 0, src, bytes, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyHtoAAsync(CUarray dst, size_t dstOffset, const void* src, size_t bytes, CUstream stream) {
  return CoreCall(calls::MemcpyToArrayAsync)(dst, dstOffset, 0, src, bytes, cudaMemcpyHostToDevice, stream);
}

CUresult cuMemcpyDtoA(CUarray dst, size_t dstOffset, CUdeviceptr src, size_t bytes) {
  return CoreCall(calls::MemcpyToArray)(dst, dstOffset, 0, src, bytes, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyAtoH(void* dst, CUarray src, size_t srcOffset, size_t bytes) {
  return CoreCall(calls::MemcpyFromArray)(dst, src, srcOffset, 0, bytes, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyAtoHAsync(void* dst, CUarray src, size_t srcOffset, size_t bytes, CUstream stream) {
  return CoreCall(calls::MemcpyFromArrayAsync)(dst, src, srcOffset, 0, bytes, cudaMemcpyDeviceToHost, stream);
}

CUresult cuMemcpyAtoD(CUdeviceptr dst, CUarray src, size_t srcOffset, size_t bytes) {
  return CoreCall(calls::MemcpyFromArray)(dst, src, srcOffset, 0, bytes, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyAtoA(CUarray dst, size_t dstOffset, CUarray src, size_t srcOffset, size_t bytes) {
  return CoreCall(calls::Memcpy2DArrayToArray)(dst, dstOffset, 0, src, srcOffset, 0, bytes, 1,
                                               cudaMemcpyDeviceToDevice);
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t count) {
  return fill(address, 0, value, count, 1, std::nullopt);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
  return fill(address, 0, value, count, 1, stream);
}

CUresult cuMemsetD2D8(CUdeviceptr address, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill(address, pitch, value, width, height, std::nullopt);
}

CUresult cuMemsetD2D8Async(CUdeviceptr address, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill(address, pitch, value, width, height, stream);
}

CUresult cuMemsetD16(CUdeviceptr address, unsigned short value, size_t count) {
  return fill(address, 0, value, count, 1, std::nullopt);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
  return fill(address, 0, value, count, 1, stream);
}

CUresult cuMemsetD2D16(CUdeviceptr address, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill(address, pitch, value, width, height, std::nullopt);
}

CUresult cuMemsetD2D16Async(CUdeviceptr address, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill(address, pitch, value, width, height, stream);
}

CUresult cuMemsetD32(CUdeviceptr address, unsigned value, size_t count) {
  return fill(address, 0, value, count, 1, std::nullopt);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  return fill(address, 0, value, count, 1, stream);
}

CUresult cuMemsetD2D32(CUdeviceptr address, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill(address, pitch, value, width, height, std::nullopt);
}

CUresult cuMemsetD2D32Async(CUdeviceptr address, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill(address, pitch, value, width, height, stream);
}

}  // extern "C"
}  // namespace heddle::runtime
