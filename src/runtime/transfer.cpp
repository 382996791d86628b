#include "runtime/transfer.h"

#include "runtime/memory.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

using backend::CopyEnd;
using Wide = unsigned __int128;

bool is_empty(const cudaExtent& extent) { return !extent.width || !extent.height || !extent.depth; }

bool fits(size_t origin, size_t size, size_t limit) { return size <= limit && origin <= limit - size; }

/// `role` completes "the ... pointer".
Result<CopyEnd> pitched_end(Call& call, const cudaPitchedPtr& memory, cudaPos origin, const cudaExtent& extent,
                            bool is_device, const char* role) {
  auto wrong = [&](const std::string& what) {
    return refuse(cudaErrorInvalidValue, std::string("the ") + role + " " + what);
  };
  if (!memory.ptr) return wrong("is a null pointer");
  bool has_rows = extent.height > 1 || extent.depth > 1;
  HEDDLE_TRY(require(!has_rows || extent.width <= memory.pitch, cudaErrorInvalidPitchValue));
  HEDDLE_TRY(require(extent.depth == 1 || fits(origin.y, extent.height, memory.ysize)));
  Wide start = address_of(memory.ptr) + (Wide{origin.z} * memory.ysize + origin.y) * memory.pitch + origin.x;
  Wide bytes = (Wide{extent.depth - 1} * memory.ysize + extent.height - 1) * memory.pitch + extent.width;
  HEDDLE_TRY(require(start + bytes <= UINT64_MAX));
  CopyEnd end{MemoryKind::Pageable, Address(start), has_rows ? memory.pitch : extent.width,
              extent.depth > 1 ? memory.ysize : extent.height};

  const Allocation* allocation = find_allocation(call, end.address);
  if (!allocation)
    return is_device ? wrong("is not in device memory; check the direction, and that it is allocated") : Result(end);
  size_t room = allocation->address + allocation->bytes - end.address;
  if (bytes > room)
    return wrong("has room for " + std::to_string(room) + " bytes, not " + std::to_string(size_t(bytes)));
  end.kind = allocation->kind;
  return end;
}

Result<CopyEnd> array_end(std::shared_ptr<backend::Array> array, cudaPos origin, const cudaExtent& extent) {
  const backend::ArrayShape& shape = array->shape;
  size_t texel = backend::texel_bytes(shape.format);
  HEDDLE_TRY(require(origin.x % texel == 0 && extent.width % texel == 0));
  HEDDLE_TRY(require(fits(origin.x, extent.width, shape.extent.width * texel) &&
                     fits(origin.y, extent.height, std::max<size_t>(shape.extent.height, 1)) &&
                     fits(origin.z, extent.depth, std::max<size_t>(shape.extent.depth, 1))));
  return CopyEnd{.kind = MemoryKind::Device, .array = std::move(array), .origin = origin};
}

Result<std::shared_ptr<backend::Array>> optional_array(Call& call, cudaArray_t handle) {
  return handle ? call.runtime.arrays.find(handle) : std::shared_ptr<backend::Array>();
}

size_t texel_bytes_of(const std::shared_ptr<backend::Array>& array) {
  return array ? backend::texel_bytes(array->shape.format) : 1;
}

/// Whether a call with no stream waits for its work on this memory.
bool is_awaited(Call& call, const CopyEnd& end) {
  if (end.kind != MemoryKind::Device) return true;
  const Allocation* allocation = find_allocation(call, end.address);
  return allocation && allocation->copies_are_synchronous;
}

Status run_transfer(Call& call, backend::Command command, OptionalStream handle, bool host_sees_it) {
  HEDDLE_ASSIGN(StreamRef stream, use_stream(call, handle.value_or(nullptr)));
  if (!handle && stream->capture)
    return invalidate(*stream->capture, cudaErrorStreamCaptureUnsupported,
                      "a synchronous copy or fill cannot be captured");
  HEDDLE_TRY(enqueue(call, *stream, std::move(command)));
  if (handle || !host_sees_it) return {};
  return call.unlocked([&] { return stream->queue->synchronize(); });
}

}  // namespace

Result<backend::Copy> make_copy(Call& call, const cudaMemcpy3DParms& copy, ArrayUnit unit) {
  HEDDLE_TRY(require(unsigned(copy.kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection));
  if (is_empty(copy.extent)) return backend::Copy{};
  HEDDLE_TRY(require(!(copy.dstArray && copy.dstPtr.ptr) && !(copy.srcArray && copy.srcPtr.ptr)));
  HEDDLE_ASSIGN(auto to_array, optional_array(call, copy.dstArray));
  HEDDLE_ASSIGN(auto from_array, optional_array(call, copy.srcArray));
  bool to_device = copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice;
  bool from_device = copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice;
  HEDDLE_TRY(require(copy.kind == cudaMemcpyDefault || ((to_device || !to_array) && (from_device || !from_array)),
                     cudaErrorInvalidMemcpyDirection));

  backend::Copy result{.extent = copy.extent};
  cudaPos to = copy.dstPos, from = copy.srcPos;
  if (unit == ArrayUnit::Texels) {
    to.x *= texel_bytes_of(to_array);
    from.x *= texel_bytes_of(from_array);
    result.extent.width *= texel_bytes_of(to_array ? to_array : from_array);
  }
  HEDDLE_ASSIGN(result.to, to_array ? array_end(to_array, to, result.extent)
                                    : pitched_end(call, copy.dstPtr, to, result.extent, to_device, "target of a copy"));
  HEDDLE_ASSIGN(result.from,
                from_array ? array_end(from_array, from, result.extent)
                           : pitched_end(call, copy.srcPtr, from, result.extent, from_device, "source of a copy"));
  return result;
}

Result<backend::Copy> make_copy(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return make_copy(call, {.srcPtr = {const_cast<void*>(from), bytes, bytes, 1},
                          .dstPtr = {to, bytes, bytes, 1},
                          .extent = {bytes, 1, 1},
                          .kind = kind});
}

cudaMemcpy3DParms describe(const backend::Copy& copy) {
  auto array = [](const CopyEnd& end) { return reinterpret_cast<cudaArray_t>(end.array.get()); };
  auto origin = [](const CopyEnd& end) {
    return cudaPos{end.origin.x / texel_bytes_of(end.array), end.origin.y, end.origin.z};
  };
  auto memory = [](const CopyEnd& end) {
    return cudaPitchedPtr{pointer_to(end.address), end.pitch, end.pitch, end.slice_rows};
  };
  auto kind = cudaMemcpyKind((copy.to.kind >= MemoryKind::Managed) + 2 * (copy.from.kind >= MemoryKind::Managed));
  cudaExtent extent = copy.extent;
  extent.width /= texel_bytes_of(copy.to.array ? copy.to.array : copy.from.array);
  return {array(copy.from),
          origin(copy.from),
          memory(copy.from),
          array(copy.to),
          origin(copy.to),
          memory(copy.to),
          extent,
          kind};
}

Result<backend::Copy> make_symbol_copy(Call& call, const void* symbol, const void* other, size_t bytes, size_t offset,
                                       bool to_symbol, cudaMemcpyKind kind) {
  HEDDLE_ASSIGN(Variable variable, find_variable(call, symbol));
  if (bytes && !fits(offset, bytes, variable.bytes))
    return refuse(cudaErrorInvalidValue, "a copy of " + std::to_string(bytes) + " bytes at offset " +
                                             std::to_string(offset) + " does not fit a device variable of " +
                                             std::to_string(variable.bytes));
  cudaMemcpyKind with_host = to_symbol ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  HEDDLE_TRY(require(kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
                     cudaErrorInvalidMemcpyDirection));
  void* part = pointer_to(variable.address + offset);
  return to_symbol ? make_copy(call, part, other, bytes, kind)
                   : make_copy(call, const_cast<void*>(other), part, bytes, kind);
}

Result<backend::Fill> make_fill(Call& call, cudaPitchedPtr to, uint32_t value, uint32_t element_bytes,
                                cudaExtent extent) {
  HEDDLE_TRY(require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4));
  if (is_empty(extent)) return backend::Fill{};
  cudaExtent bytes = extent;
  HEDDLE_TRY(require(!__builtin_mul_overflow(extent.width, element_bytes, &bytes.width) &&
                     address_of(to.ptr) % element_bytes == 0));
  HEDDLE_TRY(require(extent.height * extent.depth == 1 || bytes.width <= to.pitch));
  HEDDLE_ASSIGN(CopyEnd end, pitched_end(call, to, {}, bytes, true, "target of a fill"));
  return backend::Fill{end, value & (UINT32_MAX >> (32 - 8 * element_bytes)), element_bytes, extent};
}

Status run_copy(Call& call, Result<backend::Copy> copy, OptionalStream stream) {
  if (!copy.ok() || is_empty(copy->extent)) return copy.status();
  bool host_sees_it = !stream && (is_awaited(call, copy->to) || is_awaited(call, copy->from));
  return run_transfer(call, std::move(*copy), stream, host_sees_it);
}

Status run_fill(Call& call, Result<backend::Fill> fill, OptionalStream stream) {
  if (!fill.ok() || is_empty(fill->extent)) return fill.status();
  bool host_sees_it = !stream && is_awaited(call, fill->to);
  return run_transfer(call, std::move(*fill), stream, host_sees_it);
}

}  // namespace heddle::runtime
