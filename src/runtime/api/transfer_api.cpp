// The runtime API: copies and fills.
#include <algorithm>

#include "runtime/api/api_call.h"
#include "runtime/transfer.h"

namespace heddle::runtime {
namespace {

/// One end of a 2-D copy.
struct Plane {
  cudaArray_t array = nullptr;
  cudaPos origin{};
  cudaPitchedPtr memory{};
};

Plane rows(const void* start, size_t pitch) { return {.memory = {const_cast<void*>(start), pitch}}; }
Plane texels(cudaArray_const_t array, size_t x, size_t y) { return {const_cast<cudaArray_t>(array), {x, y, 0}}; }

Status copy_planes(Call& call, const Plane& to, const Plane& from, size_t width, size_t height, cudaMemcpyKind kind,
                   OptionalStream stream) {
  HEDDLE_TRY(
      require(height == 0 || ((to.array || width <= to.memory.pitch) && (from.array || width <= from.memory.pitch)),
              cudaErrorInvalidPitchValue));
  cudaMemcpy3DParms copy{from.array, from.origin, from.memory,        to.array,
                         to.origin,  to.memory,   {width, height, 1}, kind};
  return run_copy(call, make_copy(call, copy, ArrayUnit::Bytes), stream);
}

cudaError_t copy_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, OptionalStream stream) {
  return api_call([&](Call& call) { return run_copy(call, make_copy(call, to, from, bytes, kind), stream); });
}

cudaError_t copy_2d(const Plane& to, const Plane& from, size_t width, size_t height, cudaMemcpyKind kind,
                    OptionalStream stream) {
  return api_call([&](Call& call) { return copy_planes(call, to, from, width, height, kind, stream); });
}

cudaError_t copy_3d(const cudaMemcpy3DParms* copy, OptionalStream stream) {
  return api_call(
      [&](Call& call) { return copy ? run_copy(call, make_copy(call, *copy), stream) : fail(cudaErrorInvalidValue); });
}

/// Copies consecutive bytes to or from an array, running on from the end of one row to the start of the next.
cudaError_t copy_wrapped(Plane array, const void* memory, size_t bytes, bool to_array, cudaMemcpyKind kind,
                         OptionalStream stream) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array.array));
    size_t row = found->shape.extent.width * backend::texel_bytes(found->shape.format),
           rows_in_all = std::max<size_t>(found->shape.extent.height, 1);
    cudaPos& at = array.origin;
    HEDDLE_TRY(require(at.x < row && at.y < rows_in_all && bytes <= (rows_in_all - at.y) * row - at.x));
    for (size_t done = 0; done < bytes;) {
      size_t width = std::min(row - at.x, bytes - done), height = width == row ? (bytes - done) / row : 1;
      Plane linear = rows(static_cast<const char*>(memory) + done, width);
      HEDDLE_TRY(copy_planes(call, to_array ? array : linear, to_array ? linear : array, width, height, kind, stream));
      done += width * height;
      at = {0, at.y + height, 0};
    }
    return {};
  });
}

cudaError_t copy_symbol(const void* symbol, const void* other, size_t bytes, size_t offset, bool to_symbol,
                        cudaMemcpyKind kind, OptionalStream stream) {
  return api_call([&](Call& call) {
    return run_copy(call, make_symbol_copy(call, symbol, other, bytes, offset, to_symbol, kind), stream);
  });
}

/// With no stream, a copy between devices is ordered after the work of both, and before their later work.
cudaError_t copy_peer(const cudaMemcpy3DPeerParms* peer, OptionalStream stream) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(peer));
    for (int ordinal : {peer->srcDevice, peer->dstDevice}) {
      HEDDLE_ASSIGN(Device * device, call.device(ordinal));
      if (!stream && device->primary->is_open) HEDDLE_TRY(synchronize(call, *device->primary));
    }
    cudaMemcpy3DParms copy{peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                           peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
    HEDDLE_TRY(run_copy(call, make_copy(call, copy), stream));
    return stream ? Status() : synchronize(call, call.context());
  });
}

cudaError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes, OptionalStream stream) {
  cudaMemcpy3DPeerParms peer{.srcPtr = rows(from, bytes).memory,
                             .srcDevice = from_device,
                             .dstPtr = rows(to, bytes).memory,
                             .dstDevice = to_device,
                             .extent = {bytes, 1, 1}};
  return copy_peer(&peer, stream);
}

cudaError_t fill(cudaPitchedPtr to, int value, cudaExtent extent, OptionalStream stream) {
  return api_call([&](Call& call) { return run_fill(call, make_fill(call, to, value, 1, extent), stream); });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return copy_1d(dst, src, count, kind, std::nullopt);
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_1d(dst, src, count, kind, stream);
}

cudaError_t cudaMemcpyBatchAsync(void* const* dsts, const void* const* srcs, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs, cudaStream_t stream) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_TRY(require(dsts && srcs && sizes && attrs && attrsIdxs && numAttrs && numAttrs <= count));
    for (const cudaMemcpyAttributes& attributes : std::span(attrs, numAttrs))
      HEDDLE_TRY(require(attributes.srcAccessOrder != cudaMemcpySrcAccessOrderInvalid));
    for (size_t i = 0; i < count; ++i)
      HEDDLE_TRY(run_copy(call, make_copy(call, dsts[i], srcs[i], sizes[i], cudaMemcpyDefault), stream));
    bool reads_now = std::ranges::count(attrs, attrs + numAttrs, cudaMemcpySrcAccessOrderDuringApiCall,
                                        &cudaMemcpyAttributes::srcAccessOrder);
    if (!reads_now) return {};
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return finish_stream(call, *found, true);
  });
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy_2d(rows(dst, dpitch), rows(src, spitch), width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(rows(dst, dpitch), rows(src, spitch), width, height, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) { return copy_3d(p, std::nullopt); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) { return copy_3d(p, stream); }

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return copy_peer(dst, dstDevice, src, srcDevice, count, std::nullopt);
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                                cudaStream_t stream) {
  return copy_peer(dst, dstDevice, src, srcDevice, count, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) { return copy_peer(p, std::nullopt); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) { return copy_peer(p, stream); }

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind kind) {
  return copy_symbol(symbol, src, count, offset, true, kind, std::nullopt);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(symbol, src, count, offset, true, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return copy_symbol(symbol, dst, count, offset, false, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return copy_symbol(symbol, dst, count, offset, false, kind, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(texels(dst, wOffset, hOffset), rows(src, spitch), width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(texels(dst, wOffset, hOffset), rows(src, spitch), width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(rows(dst, dpitch), texels(src, wOffset, hOffset), width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(rows(dst, dpitch), texels(src, wOffset, hOffset), width, height, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                              cudaMemcpyKind kind) {
  return copy_wrapped(texels(dst, wOffset, hOffset), src, count, true, kind, std::nullopt);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_wrapped(texels(dst, wOffset, hOffset), src, count, true, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                cudaMemcpyKind kind) {
  return copy_wrapped(texels(src, wOffset, hOffset), dst, count, false, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_wrapped(texels(src, wOffset, hOffset), dst, count, false, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                                     size_t wOffsetSrc, size_t hOffsetSrc, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return copy_2d(texels(dst, wOffsetDst, hOffsetDst), texels(src, wOffsetSrc, hOffsetSrc), width, height, kind,
                 std::nullopt);
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return fill({devPtr}, value, {count, 1, 1}, std::nullopt);
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return fill({devPtr}, value, {count, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return fill({devPtr, pitch}, value, {width, height, 1}, std::nullopt);
}

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return fill({devPtr, pitch}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return fill(pitchedDevPtr, value, extent, std::nullopt);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(pitchedDevPtr, value, extent, stream);
}

}  // extern "C"
}  // namespace heddle::runtime
