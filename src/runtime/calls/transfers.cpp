// The calls on copies and fills.
#include <algorithm>

#include "runtime/calls/calls.h"
#include "runtime/transfer.h"

namespace heddle::runtime::calls {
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
              height == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue));
  cudaMemcpy3DParms copy{from.array, from.origin, from.memory,        to.array,
                         to.origin,  to.memory,   {width, height, 1}, kind};
  return run_copy(call, make_copy(call, copy, ArrayUnit::Bytes), stream);
}

Status copy_1d(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind, OptionalStream stream) {
  return run_copy(call, make_copy(call, to, from, bytes, kind), stream);
}

Status copy_2d(Call& call, const Plane& to, const Plane& from, size_t width, size_t height, cudaMemcpyKind kind,
               OptionalStream stream) {
  return copy_planes(call, to, from, width, height, kind, stream);
}

Status copy_3d(Call& call, const cudaMemcpy3DParms* copy, OptionalStream stream) {
  return copy ? run_copy(call, make_copy(call, *copy), stream) : fail(cudaErrorInvalidValue);
}

/// The bytes in a row of an array, which must have `bytes` from its origin on.
Result<size_t> row_bytes(Call& call, const Plane& array, size_t bytes) {
  HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array.array));
  size_t row = found->shape.extent.width * backend::texel_bytes(found->shape.format),
         rows_in_all = std::max<size_t>(found->shape.extent.height, 1);
  const cudaPos& at = array.origin;
  HEDDLE_TRY(require(at.x < row && at.y < rows_in_all && bytes <= (rows_in_all - at.y) * row - at.x));
  return row;
}

/// Copies consecutive bytes to or from an array, running on from the end of one row to the start of the next.
Status copy_wrapped(Call& call, Plane array, const void* memory, size_t bytes, bool to_array, cudaMemcpyKind kind,
                    OptionalStream stream) {
  HEDDLE_ASSIGN(size_t row, row_bytes(call, array, bytes));
  cudaPos& at = array.origin;
  for (size_t done = 0; done < bytes;) {
    size_t width = std::min(row - at.x, bytes - done), height = width == row ? (bytes - done) / row : 1;
    Plane linear = rows(static_cast<const char*>(memory) + done, width);
    HEDDLE_TRY(copy_planes(call, to_array ? array : linear, to_array ? linear : array, width, height, kind, stream));
    done += width * height;
    at = {0, at.y + height, 0};
  }
  return {};
}

Status copy_symbol(Call& call, const void* symbol, const void* other, size_t bytes, size_t offset, bool to_symbol,
                   cudaMemcpyKind kind, OptionalStream stream) {
  return run_copy(call, make_symbol_copy(call, symbol, other, bytes, offset, to_symbol, kind), stream);
}

/// With no stream, a copy between devices is ordered after the work of both, and before their later work.
Status copy_peer(Call& call, const cudaMemcpy3DPeerParms* peer, OptionalStream stream) {
  HEDDLE_TRY(require(peer));
  for (int ordinal : {peer->srcDevice, peer->dstDevice}) {
    HEDDLE_ASSIGN(Device * device, call.device(ordinal));
    if (!stream && device->primary->is_open) HEDDLE_TRY(synchronize(call, *device->primary));
  }
  cudaMemcpy3DParms copy{peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                         peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
  HEDDLE_TRY(run_copy(call, make_copy(call, copy), stream));
  return stream ? Status() : synchronize(call, call.context());
}

Status copy_peer(Call& call, void* to, int to_device, const void* from, int from_device, size_t bytes,
                 OptionalStream stream) {
  cudaMemcpy3DPeerParms peer{.srcPtr = rows(from, bytes).memory,
                             .srcDevice = from_device,
                             .dstPtr = rows(to, bytes).memory,
                             .dstDevice = to_device,
                             .extent = {bytes, 1, 1}};
  return copy_peer(call, &peer, stream);
}

Status fill(Call& call, cudaPitchedPtr to, int value, cudaExtent extent, OptionalStream stream) {
  return run_fill(call, make_fill(call, to, value, 1, extent), stream);
}

}  // namespace

Status Memcpy(Call& call, void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return copy_1d(call, dst, src, count, kind, std::nullopt);
}

Status MemcpyAsync(Call& call, void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_1d(call, dst, src, count, kind, stream);
}

Status Memcpy2D(Call& call, void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                cudaMemcpyKind kind) {
  return copy_2d(call, rows(dst, dpitch), rows(src, spitch), width, height, kind, std::nullopt);
}

Status Memcpy2DAsync(Call& call, void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(call, rows(dst, dpitch), rows(src, spitch), width, height, kind, stream);
}

Status Memcpy3D(Call& call, const cudaMemcpy3DParms* p) { return copy_3d(call, p, std::nullopt); }

Status Memcpy3DAsync(Call& call, const cudaMemcpy3DParms* p, cudaStream_t stream) { return copy_3d(call, p, stream); }

Status MemcpyPeer(Call& call, void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return copy_peer(call, dst, dstDevice, src, srcDevice, count, std::nullopt);
}

Status MemcpyPeerAsync(Call& call, void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                       cudaStream_t stream) {
  return copy_peer(call, dst, dstDevice, src, srcDevice, count, stream);
}

Status Memcpy3DPeer(Call& call, const cudaMemcpy3DPeerParms* p) { return copy_peer(call, p, std::nullopt); }

Status Memcpy3DPeerAsync(Call& call, const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return copy_peer(call, p, stream);
}

Status MemcpyToSymbol(Call& call, const void* symbol, const void* src, size_t count, size_t offset,
                      cudaMemcpyKind kind) {
  return copy_symbol(call, symbol, src, count, offset, true, kind, std::nullopt);
}

Status MemcpyToSymbolAsync(Call& call, const void* symbol, const void* src, size_t count, size_t offset,
                           cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(call, symbol, src, count, offset, true, kind, stream);
}

Status MemcpyFromSymbol(Call& call, void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return copy_symbol(call, symbol, dst, count, offset, false, kind, std::nullopt);
}

Status MemcpyFromSymbolAsync(Call& call, void* dst, const void* symbol, size_t count, size_t offset,
                             cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(call, symbol, dst, count, offset, false, kind, stream);
}

Status Memcpy2DToArray(Call& call, cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                       size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(call, texels(dst, wOffset, hOffset), rows(src, spitch), width, height, kind, std::nullopt);
}

Status Memcpy2DToArrayAsync(Call& call, cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                            size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(call, texels(dst, wOffset, hOffset), rows(src, spitch), width, height, kind, stream);
}

Status Memcpy2DFromArray(Call& call, void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(call, rows(dst, dpitch), texels(src, wOffset, hOffset), width, height, kind, std::nullopt);
}

Status Memcpy2DFromArrayAsync(Call& call, void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                              size_t hOffset, size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(call, rows(dst, dpitch), texels(src, wOffset, hOffset), width, height, kind, stream);
}

Status MemcpyToArray(Call& call, cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                     cudaMemcpyKind kind) {
  return copy_wrapped(call, texels(dst, wOffset, hOffset), src, count, true, kind, std::nullopt);
}

Status MemcpyToArrayAsync(Call& call, cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                          cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_wrapped(call, texels(dst, wOffset, hOffset), src, count, true, kind, stream);
}

Status MemcpyFromArray(Call& call, void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                       cudaMemcpyKind kind) {
  return copy_wrapped(call, texels(src, wOffset, hOffset), dst, count, false, kind, std::nullopt);
}

Status MemcpyFromArrayAsync(Call& call, void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_wrapped(call, texels(src, wOffset, hOffset), dst, count, false, kind, stream);
}

Status MemcpyArrayToArray(Call& call, cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                          size_t wOffsetSrc, size_t hOffsetSrc, size_t count, cudaMemcpyKind kind) {
  HEDDLE_ASSIGN(size_t to_row, row_bytes(call, texels(dst, wOffsetDst, hOffsetDst), count));
  HEDDLE_ASSIGN(size_t from_row, row_bytes(call, texels(src, wOffsetSrc, hOffsetSrc), count));
  for (size_t done = 0, width = 0; done < count; done += width) {
    size_t to = hOffsetDst * to_row + wOffsetDst + done, from = hOffsetSrc * from_row + wOffsetSrc + done;
    width = std::min({to_row - to % to_row, from_row - from % from_row, count - done});
    HEDDLE_TRY(Memcpy2DArrayToArray(call, dst, to % to_row, to / to_row, src, from % from_row, from / from_row, width,
                                    1, kind));
  }
  return {};
}

Status Memcpy2DArrayToArray(Call& call, cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                            size_t wOffsetSrc, size_t hOffsetSrc, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(call, texels(dst, wOffsetDst, hOffsetDst), texels(src, wOffsetSrc, hOffsetSrc), width, height, kind,
                 std::nullopt);
}

Status Memset(Call& call, void* devPtr, int value, size_t count) {
  return fill(call, {devPtr}, value, {count, 1, 1}, std::nullopt);
}

Status MemsetAsync(Call& call, void* devPtr, int value, size_t count, cudaStream_t stream) {
  return fill(call, {devPtr}, value, {count, 1, 1}, stream);
}

Status Memset2D(Call& call, void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return fill(call, {devPtr, pitch}, value, {width, height, 1}, std::nullopt);
}

Status Memset2DAsync(Call& call, void* devPtr, size_t pitch, int value, size_t width, size_t height,
                     cudaStream_t stream) {
  return fill(call, {devPtr, pitch}, value, {width, height, 1}, stream);
}

Status Memset3D(Call& call, cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return fill(call, pitchedDevPtr, value, extent, std::nullopt);
}

Status Memset3DAsync(Call& call, cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(call, pitchedDevPtr, value, extent, stream);
}

}  // namespace heddle::runtime::calls
