// Copies and fills.
#include "sweep.h"

#define WITH_STREAM_TOO(function, ...) \
  CALL(function, __VA_ARGS__);         \
  CALL(function##Async, __VA_ARGS__, stream)

namespace {

constexpr cudaMemcpyKind kAny = cudaMemcpyDefault;

void sweep_runtime(cudaArray_t array, cudaArray_t other_array) {
  cudaPitchedPtr from{memory, 64, 64, 2}, into{other_memory, 64, 64, 2};
  cudaExtent extent{8, 2, 2};
  WITH_STREAM_TOO(cudaMemcpy, memory, out, 8, kAny);
  WITH_STREAM_TOO(cudaMemcpy2D, memory, 64, out, 64, 8, 2, kAny);
  WITH_STREAM_TOO(cudaMemcpy3D, to(cudaMemcpy3DParms{{}, {}, from, {}, {}, into, extent, kAny}));
  WITH_STREAM_TOO(cudaMemcpyPeer, memory, 0, other_memory, 0, 8);
  WITH_STREAM_TOO(cudaMemcpy3DPeer, to(cudaMemcpy3DPeerParms{{}, {}, from, 0, {}, {}, into, 0, extent}));
  WITH_STREAM_TOO(cudaMemcpyToSymbol, host_variable, out, 4, 0, kAny);
  WITH_STREAM_TOO(cudaMemcpyFromSymbol, out, host_variable, 4, 0, kAny);
  WITH_STREAM_TOO(cudaMemcpyToArray, array, 0, 0, out, 8, kAny);
  WITH_STREAM_TOO(cudaMemcpyFromArray, out, array, 0, 0, 8, kAny);
  WITH_STREAM_TOO(cudaMemcpy2DToArray, array, 0, 0, out, 64, 8, 2, kAny);
  WITH_STREAM_TOO(cudaMemcpy2DFromArray, out, 64, array, 0, 0, 8, 2, kAny);
  CALL(cudaMemcpyArrayToArray, array, 0, 0, other_array, 4, 0, 128, kAny);
  CALL(cudaMemcpy2DArrayToArray, array, 0, 0, other_array, 0, 0, 8, 2, kAny);
  WITH_STREAM_TOO(cudaMemset, memory, 0, 8);
  WITH_STREAM_TOO(cudaMemset2D, memory, 64, 0, 8, 2);
  WITH_STREAM_TOO(cudaMemset3D, into, 0, extent);
}

template <class Copy>
Copy* device_copy() {
  Copy copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = CUdeviceptr(memory), copy.dstDevice = CUdeviceptr(other_memory);
  copy.WidthInBytes = 8, copy.Height = 1;
  if constexpr (!std::is_same_v<Copy, CUDA_MEMCPY2D>) copy.Depth = 1;
  return to(copy);
}

void sweep_driver(cudaArray_t line, cudaArray_t other_line) {
  WITH_STREAM_TOO(cuMemcpy, memory, out, 8);
  WITH_STREAM_TOO(cuMemcpyHtoD, memory, out, 8);
  WITH_STREAM_TOO(cuMemcpyDtoH, out, memory, 8);
  WITH_STREAM_TOO(cuMemcpyDtoD, memory, other_memory, 8);
  WITH_STREAM_TOO(cuMemcpy2D, device_copy<CUDA_MEMCPY2D>());
  CALL(cuMemcpy2DUnaligned, device_copy<CUDA_MEMCPY2D>());
  WITH_STREAM_TOO(cuMemcpy3D, device_copy<CUDA_MEMCPY3D>());
  WITH_STREAM_TOO(cuMemcpyPeer, memory, may(context), other_memory, may(context), 8);
  WITH_STREAM_TOO(cuMemcpy3DPeer, device_copy<CUDA_MEMCPY3D_PEER>());
  WITH_STREAM_TOO(cuMemcpyHtoA, line, 0, out, 8);
  WITH_STREAM_TOO(cuMemcpyAtoH, out, line, 0, 8);
  CALL(cuMemcpyDtoA, line, 0, memory, 8);
  CALL(cuMemcpyAtoD, memory, line, 0, 8);
  CALL(cuMemcpyAtoA, line, 0, other_line, 0, 8);
  WITH_STREAM_TOO(cuMemsetD8, memory, 0, 2);
  WITH_STREAM_TOO(cuMemsetD16, memory, 0, 2);
  WITH_STREAM_TOO(cuMemsetD32, memory, 0, 2);
  WITH_STREAM_TOO(cuMemsetD2D8, memory, 64, 0, 2, 2);
  WITH_STREAM_TOO(cuMemsetD2D16, memory, 64, 0, 2, 2);
  WITH_STREAM_TOO(cuMemsetD2D32, memory, 64, 0, 2, 2);
}

}  // namespace

void sweep_transfers() {
  sweep_runtime(new_array(), new_array());
  sweep_driver(new_array(0), new_array(0));
  BOTH(MemcpyBatchAsync, &memory, &other_memory, to(size_t{8}), 1,
       to(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}), to(size_t{0}), 1, stream);
  cudaMemcpy3DBatchOp copy{{cudaMemcpyOperandTypePointer, {{memory}}},
                           {cudaMemcpyOperandTypeArray},
                           {2, 2, 1},
                           cudaMemcpySrcAccessOrderStream};
  copy.dst.op.array.array = new_array();
  BOTH(Memcpy3DBatchAsync, 1, &copy, 0, stream);
}

const void* driver_copy() { return device_copy<CUDA_MEMCPY3D>(); }
