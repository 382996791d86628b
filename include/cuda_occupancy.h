// A calculator of occupancy that needs no device, for compute capabilities from 7.0 on.
#pragma once
#define __cuda_occupancy_h__

#include <limits.h>
#include <stddef.h>

#include "heddle/types/occupancy.h"

static inline size_t __heddle_round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }
static inline int __heddle_fewer(int a, int b) { return a < b ? a : b; }

static inline int __heddle_blocks_per_multiprocessor(const cudaOccDeviceProp* device) {
  int capability = device->computeMajor * 10 + device->computeMinor;
  if (capability == 89 || capability >= 110) return 24;
  return capability == 75 || (capability > 80 && capability < 89) ? 16 : 32;
}

static inline size_t __heddle_shared_granule(const cudaOccDeviceProp* device) {
  return device->computeMajor < 8 ? 256 : 128;
}

// The smallest share of the first-level cache that can serve as shared memory and has these bytes.
static inline size_t __heddle_carve_out(const cudaOccDeviceProp* device, size_t bytes) {
  static const unsigned char kibibytes[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
  size_t i = device->computeMajor == 7 && device->computeMinor == 5 ? 3 : 0;
  for (; i < sizeof kibibytes && kibibytes[i] * (size_t)1024 < device->sharedMemPerMultiprocessor; ++i)
    if (kibibytes[i] * (size_t)1024 >= bytes) return kibibytes[i] * (size_t)1024;
  return device->sharedMemPerMultiprocessor;
}

static inline size_t __heddle_preferred_shared(const cudaOccDeviceProp* device, const cudaOccDeviceState* state) {
  size_t percent = state->carveoutConfig != SHAREDMEM_CARVEOUT_DEFAULT ? (size_t)state->carveoutConfig
                   : state->cacheConfig == CACHE_PREFER_L1             ? 0
                   : state->cacheConfig == CACHE_PREFER_EQUAL          ? 50
                                                                       : 100;
  return __heddle_carve_out(device, percent * device->sharedMemPerMultiprocessor / 100);
}

static inline cudaOccError __heddle_check_occupancy(const cudaOccDeviceProp* device,
                                                    const cudaOccFuncAttributes* kernel,
                                                    const cudaOccDeviceState* state) {
  if (!device || !kernel || !state || device->maxThreadsPerBlock <= 0 || device->maxThreadsPerMultiprocessor <= 0 ||
      device->regsPerBlock <= 0 || device->regsPerMultiprocessor <= 0 || device->warpSize <= 0 ||
      !device->sharedMemPerBlock || !device->sharedMemPerMultiprocessor || device->numSms <= 0 ||
      kernel->maxThreadsPerBlock <= 0 || kernel->numRegs < 0 || state->carveoutConfig < -1 ||
      state->carveoutConfig > 100)
    return CUDA_OCC_ERROR_INVALID_INPUT;
  return device->computeMajor < 7 || device->computeMajor > 12 ? CUDA_OCC_ERROR_UNKNOWN_DEVICE : CUDA_OCC_SUCCESS;
}

// Each of the four schedulers has a quarter of the registers, and a warp's must all lie in one quarter.
static inline void __heddle_limit_by_registers(cudaOccResult* result, const cudaOccDeviceProp* device,
                                               const cudaOccFuncAttributes* kernel, int warps) {
  int per_warp = (int)__heddle_round_up((size_t)kernel->numRegs * (size_t)device->warpSize, 256);
  int fits = kernel->numRegs <= 256 && per_warp * (int)__heddle_round_up((size_t)warps, 4) <= device->regsPerBlock;
  result->allocatedRegistersPerBlock = per_warp * warps;
  result->blockLimitRegs = !fits ? 0 : !per_warp ? INT_MAX : device->regsPerMultiprocessor / 4 / per_warp * 4 / warps;
}

static inline void __heddle_limit_by_shared(cudaOccResult* result, const cudaOccDeviceProp* device,
                                            const cudaOccFuncAttributes* kernel, const cudaOccDeviceState* state,
                                            size_t dynamic) {
  int opts_in = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN;
  size_t reserved = device->reservedSharedMemPerBlock, preferred = __heddle_preferred_shared(device, state);
  size_t taken = __heddle_round_up(kernel->sharedSizeBytes + reserved + dynamic, __heddle_shared_granule(device));
  int fits = (!opts_in || dynamic <= kernel->maxDynamicSharedSizeBytes) &&
             taken <= (opts_in ? device->sharedMemPerBlockOptin : device->sharedMemPerBlock) + reserved;
  size_t room = taken <= preferred ? preferred : __heddle_carve_out(device, taken);
  result->allocatedSharedMemPerBlock = taken;
  result->blockLimitSharedMem = !fits ? 0 : !taken ? INT_MAX : (int)(room / taken);
}

static inline cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(cudaOccResult* result,
                                                                   const cudaOccDeviceProp* device,
                                                                   const cudaOccFuncAttributes* kernel,
                                                                   const cudaOccDeviceState* state, int blockSize,
                                                                   size_t dynamicSmemSize) {
  cudaOccError error =
      result && blockSize > 0 ? __heddle_check_occupancy(device, kernel, state) : CUDA_OCC_ERROR_INVALID_INPUT;
  if (error) return error;
  int warps = (blockSize - 1) / device->warpSize + 1, blocks = __heddle_blocks_per_multiprocessor(device);
  __heddle_limit_by_registers(result, device, kernel, warps);
  __heddle_limit_by_shared(result, device, kernel, state, dynamicSmemSize);
  result->blockLimitWarps =
      blockSize > device->maxThreadsPerBlock ? 0 : device->maxThreadsPerMultiprocessor / device->warpSize / warps;
  result->blockLimitBlocks = blocks;
  result->blockLimitBarriers = device->computeMajor < 9 || kernel->numBlockBarriers <= 0
                                   ? INT_MAX
                                   : (device->computeMajor < 11 ? 2 : 1) * blocks / kernel->numBlockBarriers;
  result->partitionedGCConfig = PARTITIONED_GC_OFF;
  // In the order of the bits of cudaOccLimitingFactor.
  const int limits[] = {result->blockLimitWarps, result->blockLimitRegs, result->blockLimitSharedMem, blocks};
  for (int i = 0; i < 4; ++i) blocks = __heddle_fewer(blocks, limits[i]);
  result->limitingFactors = result->blockLimitBarriers <= blocks ? OCC_LIMIT_BARRIERS : 0;
  for (int i = 0; i < 4; ++i) result->limitingFactors |= (unsigned)(limits[i] == blocks) << i;
  result->activeBlocksPerMultiprocessor = __heddle_fewer(blocks, result->blockLimitBarriers);
  return CUDA_OCC_SUCCESS;
}

static inline cudaOccError cudaOccAvailableDynamicSMemPerBlock(size_t* dynamicSmemSize, const cudaOccDeviceProp* device,
                                                               const cudaOccFuncAttributes* kernel,
                                                               const cudaOccDeviceState* state, int numBlocks,
                                                               int blockSize) {
  cudaOccResult without;
  cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&without, device, kernel, state, blockSize, 0);
  if (error) return error;
  if (!dynamicSmemSize || numBlocks <= 0 || numBlocks > without.activeBlocksPerMultiprocessor)
    return CUDA_OCC_ERROR_INVALID_INPUT;
  // A lone block takes whatever carve-out it needs.
  size_t room = numBlocks == 1 ? device->sharedMemPerMultiprocessor : __heddle_preferred_shared(device, state);
  if (room < without.allocatedSharedMemPerBlock) room = __heddle_carve_out(device, without.allocatedSharedMemPerBlock);
  size_t granule = __heddle_shared_granule(device), each = room / (size_t)numBlocks / granule * granule;
  // As in NVIDIA's calculator, the answer includes what the system reserves.
  size_t most = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN
                    ? kernel->maxDynamicSharedSizeBytes + kernel->sharedSizeBytes
                    : device->sharedMemPerBlock + device->reservedSharedMemPerBlock;
  if (each > most) each = most;
  *dynamicSmemSize = each > kernel->sharedSizeBytes ? each - kernel->sharedSizeBytes : 0;
  return CUDA_OCC_SUCCESS;
}

// Finds the largest block that keeps the most threads resident. `bytes_for` gives a block's dynamic shared memory.
static inline cudaOccError __heddle_best_block(int* minGridSize, int* blockSize, const cudaOccDeviceProp* device,
                                               const cudaOccFuncAttributes* kernel, const cudaOccDeviceState* state,
                                               size_t (*bytes_for)(void*, int), void* context) {
  cudaOccError error =
      minGridSize && blockSize ? __heddle_check_occupancy(device, kernel, state) : CUDA_OCC_ERROR_INVALID_INPUT;
  if (error) return error;
  int best_size = 0, best_blocks = 0, size = __heddle_fewer(device->maxThreadsPerBlock, kernel->maxThreadsPerBlock);
  for (; size > 0; size = (size - 1) / device->warpSize * device->warpSize) {
    cudaOccResult result;
    error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel, state, size, bytes_for(context, size));
    if (error) return error;
    if (result.activeBlocksPerMultiprocessor * size <= best_blocks * best_size) continue;
    best_size = size;
    best_blocks = result.activeBlocksPerMultiprocessor;
  }
  *minGridSize = best_blocks * device->numSms;
  *blockSize = best_size;
  return CUDA_OCC_SUCCESS;
}

struct __heddle_dynamic_shared {
  size_t (*for_block)(int);
  size_t otherwise;
};

static inline size_t __heddle_dynamic_bytes(void* context, int size) {
  const struct __heddle_dynamic_shared* dynamic = (const struct __heddle_dynamic_shared*)context;
  return dynamic->for_block ? dynamic->for_block(size) : dynamic->otherwise;
}

static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int* minGridSize, int* blockSize, const cudaOccDeviceProp* device, const cudaOccFuncAttributes* kernel,
    const cudaOccDeviceState* state, size_t (*blockSizeToDynamicSMemSize)(int), size_t dynamicSMemSize) {
  struct __heddle_dynamic_shared dynamic = {blockSizeToDynamicSMemSize, dynamicSMemSize};
  return __heddle_best_block(minGridSize, blockSize, device, kernel, state, __heddle_dynamic_bytes, &dynamic);
}

#ifdef __cplusplus
static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(int* minGridSize, int* blockSize,
                                                                 const cudaOccDeviceProp* device,
                                                                 const cudaOccFuncAttributes* kernel,
                                                                 const cudaOccDeviceState* state,
                                                                 size_t dynamicSMemSize = 0) {
  return cudaOccMaxPotentialOccupancyBlockSize(minGridSize, blockSize, device, kernel, state, NULL, dynamicSMemSize);
}

template <class BytesForBlock>
cudaOccError cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(int* minGridSize, int* blockSize,
                                                               const cudaOccDeviceProp* device,
                                                               const cudaOccFuncAttributes* kernel,
                                                               const cudaOccDeviceState* state,
                                                               BytesForBlock bytes_for) {
  auto call = [](void* function, int size) -> size_t { return (*static_cast<BytesForBlock*>(function))(size); };
  return __heddle_best_block(minGridSize, blockSize, device, kernel, state, call, &bytes_for);
}
#endif
