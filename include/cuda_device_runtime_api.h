// The runtime API that kernels may call: dynamic parallelism. It runs on the CPU only.
//
// The work that a kernel launches runs after it, in the order of the launches, so a kernel's streams and events have
// nothing left to order, and need no state.
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

extern "C" {
__device__ void* __heddle_child_parameters(size_t bytes);
__device__ cudaError_t __heddle_child_launch(void* kernel, void* parameters, unsigned gridX, unsigned gridY,
                                             unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                                             unsigned sharedBytes, int isTail);
__device__ cudaError_t __heddle_child_copy(void* to, const void* from, size_t bytes, int isTail);
__device__ cudaError_t __heddle_child_fill(void* to, int byte, size_t bytes, int isTail);
__device__ cudaError_t __heddle_last_error(int clear);
__device__ const char* __heddle_error_text(cudaError_t error, int wantsName);
}

#define __HEDDLE_DEVICE_RUNTIME __device__ __forceinline__

// What the compiler calls for `kernel<<<...>>>(...)` in device code
__HEDDLE_DEVICE_RUNTIME void* cudaGetParameterBuffer(size_t, size_t size) { return __heddle_child_parameters(size); }
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaLaunchDevice(void* func, void* parameterBuffer, dim3 grid, dim3 block,
                                                     unsigned int sharedMemSize = 0, cudaStream_t stream = 0) {
  return __heddle_child_launch(func, parameterBuffer, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedMemSize,
                               stream == cudaStreamTailLaunch);
}

__HEDDLE_DEVICE_RUNTIME cudaError_t cudaGetLastError() { return __heddle_last_error(1); }
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaPeekAtLastError() { return __heddle_last_error(0); }
__HEDDLE_DEVICE_RUNTIME const char* cudaGetErrorName(cudaError_t error) { return __heddle_error_text(error, 1); }
__HEDDLE_DEVICE_RUNTIME const char* cudaGetErrorString(cudaError_t error) { return __heddle_error_text(error, 0); }

__HEDDLE_DEVICE_RUNTIME cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return (*devPtr = malloc(size)) ? cudaSuccess : cudaErrorMemoryAllocation;
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaFree(void* devPtr) {
  free(devPtr);
  return cudaSuccess;
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind,
                                                    cudaStream_t stream = 0) {
  return __heddle_child_copy(dst, src, count, stream == cudaStreamTailLaunch);
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream = 0) {
  return __heddle_child_fill(devPtr, value, count, stream == cudaStreamTailLaunch);
}

__HEDDLE_DEVICE_RUNTIME cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned int flags) {
  *stream = cudaStreamFireAndForget;
  return flags == cudaStreamNonBlocking ? cudaSuccess : cudaErrorInvalidValue;
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int flags) {
  *event = (cudaEvent_t)1;
  return flags == cudaEventDisableTiming ? cudaSuccess : cudaErrorInvalidValue;
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned int = 0) {
  return cudaSuccess;
}
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__HEDDLE_DEVICE_RUNTIME cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

// A handle is the address of its value. Unlike the rest of this file, this also runs on a GPU.
__HEDDLE_DEVICE_RUNTIME void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned int value) {
  *(unsigned int*)handle = value;
}

#endif
