// The calls that make many copies or prefetches at once.
#include <algorithm>

#include "runtime/calls/calls.h"
#include "runtime/memory.h"
#include "runtime/transfer.h"

namespace heddle::runtime::calls {
namespace {

/// Gives the size of an element: a texel if either end is an array, else a byte.
Result<size_t> element_bytes(Call& call, const cudaMemcpy3DBatchOp& copy) {
  for (const cudaMemcpy3DOperand* end : {&copy.src, &copy.dst}) {
    if (end->type != cudaMemcpyOperandTypeArray) continue;
    HEDDLE_ASSIGN(auto array, call.runtime.arrays.find(end->op.array.array));
    return backend::texel_bytes(array->shape.format);
  }
  return size_t{1};
}

Result<cudaMemcpy3DParms> plain_copy(Call& call, const cudaMemcpy3DBatchOp& copy) {
  HEDDLE_ASSIGN(size_t element, element_bytes(call, copy));
  auto read = [&](const cudaMemcpy3DOperand& end, cudaArray_t& array, cudaPos& origin, cudaPitchedPtr& memory) {
    if (end.type == cudaMemcpyOperandTypeArray) {
      array = end.op.array.array;
      return store(&origin, std::bit_cast<cudaPos>(end.op.array.offset));
    }
    const auto& rows = end.op.ptr;  // A length of 0 means that there is no padding.
    memory = {rows.ptr, (rows.rowLength ? rows.rowLength : copy.extent.width) * element, 0,
              rows.layerHeight ? rows.layerHeight : copy.extent.height};
    return require(end.type == cudaMemcpyOperandTypePointer);
  };
  cudaMemcpy3DParms plain{.extent = copy.extent, .kind = cudaMemcpyDefault};
  HEDDLE_TRY(read(copy.src, plain.srcArray, plain.srcPos, plain.srcPtr));
  HEDDLE_TRY(read(copy.dst, plain.dstArray, plain.dstPos, plain.dstPtr));
  return plain;
}

}  // namespace

Status MemcpyBatchAsync(Call& call, void* const* dsts, const void* const* srcs, const size_t* sizes, size_t count,
                        cudaMemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs, cudaStream_t stream) {
  HEDDLE_TRY(require(dsts && srcs && sizes && attrs && attrsIdxs && numAttrs && numAttrs <= count));
  for (const cudaMemcpyAttributes& attributes : std::span(attrs, numAttrs))
    HEDDLE_TRY(require(attributes.srcAccessOrder != cudaMemcpySrcAccessOrderInvalid));
  for (size_t i = 0; i < count; ++i)
    HEDDLE_TRY(run_copy(call, make_copy(call, dsts[i], srcs[i], sizes[i], cudaMemcpyDefault), stream));
  bool reads_now = std::ranges::count(attrs, attrs + numAttrs, cudaMemcpySrcAccessOrderDuringApiCall,
                                      &cudaMemcpyAttributes::srcAccessOrder);
  return reads_now ? StreamSynchronize(call, stream) : Status();
}

Status Memcpy3DBatchAsync(Call& call, size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                          cudaStream_t stream) {
  HEDDLE_TRY(require(count && copies && flags == 0));
  bool reads_now = false;
  for (const cudaMemcpy3DBatchOp& copy : std::span(copies, count)) {
    HEDDLE_TRY(require(copy.srcAccessOrder != cudaMemcpySrcAccessOrderInvalid));
    HEDDLE_ASSIGN(cudaMemcpy3DParms plain, plain_copy(call, copy));
    HEDDLE_TRY(Memcpy3DAsync(call, &plain, stream));
    reads_now |= copy.srcAccessOrder == cudaMemcpySrcAccessOrderDuringApiCall;
  }
  return reads_now ? StreamSynchronize(call, stream) : Status();
}

Status MemPrefetchBatchAsync(Call& call, void** ranges, size_t* sizes, size_t count, cudaMemLocation* locations,
                             size_t* firstRanges, size_t numLocations, unsigned long long flags, cudaStream_t stream) {
  HEDDLE_TRY(require(ranges && sizes && locations && firstRanges && numLocations && numLocations <= count &&
                     firstRanges[0] == 0 && flags == 0));
  for (size_t range = 0, location = 0; range < count; ++range) {
    if (location + 1 < numLocations && firstRanges[location + 1] == range) ++location;
    HEDDLE_TRY(MemPrefetchAsync(call, ranges[range], sizes[range], locations[location], 0, stream));
  }
  return {};
}

// Discarded memory may hold anything, so it keeps what it has.
Status MemDiscardBatchAsync(Call& call, void** ranges, size_t* sizes, size_t count, unsigned long long flags,
                            cudaStream_t stream) {
  HEDDLE_TRY(require(ranges && sizes && count && flags == 0));
  for (size_t range = 0; range < count; ++range) {
    const Allocation* found = find_allocation(call, address_of(ranges[range]));
    HEDDLE_TRY(require(found && found->kind == MemoryKind::Managed &&
                       sizes[range] <= found->address + found->bytes - address_of(ranges[range])));
  }
  return use_stream(call, stream).status();
}

Status MemDiscardAndPrefetchBatchAsync(Call& call, void** ranges, size_t* sizes, size_t count,
                                       cudaMemLocation* locations, size_t* firstRanges, size_t numLocations,
                                       unsigned long long flags, cudaStream_t stream) {
  HEDDLE_TRY(MemDiscardBatchAsync(call, ranges, sizes, count, flags, stream));
  return MemPrefetchBatchAsync(call, ranges, sizes, count, locations, firstRanges, numLocations, flags, stream);
}

}  // namespace heddle::runtime::calls
