// The types of cuda_occupancy.h. In C++, a device's and a kernel's are made from the runtime's structures.
#pragma once

#include <stddef.h>

typedef enum { CUDA_OCC_SUCCESS, CUDA_OCC_ERROR_INVALID_INPUT, CUDA_OCC_ERROR_UNKNOWN_DEVICE } cudaOccError;
typedef enum { PARTITIONED_GC_OFF, PARTITIONED_GC_ON, PARTITIONED_GC_ON_STRICT } cudaOccPartitionedGCConfig;
typedef enum { FUNC_SHMEM_LIMIT_DEFAULT, FUNC_SHMEM_LIMIT_OPTIN } cudaOccFuncShmemConfig;
typedef enum { CACHE_PREFER_NONE, CACHE_PREFER_SHARED, CACHE_PREFER_L1, CACHE_PREFER_EQUAL } cudaOccCacheConfig;
typedef enum {
  SHAREDMEM_CARVEOUT_DEFAULT = -1,
  SHAREDMEM_CARVEOUT_MAX_L1 = 0,
  SHAREDMEM_CARVEOUT_HALF = 50,
  SHAREDMEM_CARVEOUT_MAX_SHARED = 100
} cudaOccCarveoutConfig;
typedef enum {
  OCC_LIMIT_WARPS = 1,
  OCC_LIMIT_REGISTERS = 2,
  OCC_LIMIT_SHARED_MEMORY = 4,
  OCC_LIMIT_BLOCKS = 8,
  OCC_LIMIT_BARRIERS = 16
} cudaOccLimitingFactor;

typedef struct cudaOccDeviceProp {
  int computeMajor, computeMinor, maxThreadsPerBlock, maxThreadsPerMultiprocessor;
  int regsPerBlock, regsPerMultiprocessor, warpSize;
  size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
  int numSms;
  size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;
#ifdef __cplusplus
  cudaOccDeviceProp() { __builtin_memset(static_cast<void*>(this), 0, sizeof *this); }
  template <class Properties>
  cudaOccDeviceProp(const Properties& device)
      : computeMajor(device.major),
        computeMinor(device.minor),
        maxThreadsPerBlock(device.maxThreadsPerBlock),
        maxThreadsPerMultiprocessor(device.maxThreadsPerMultiProcessor),
        regsPerBlock(device.regsPerBlock),
        regsPerMultiprocessor(device.regsPerMultiprocessor),
        warpSize(device.warpSize),
        sharedMemPerBlock(device.sharedMemPerBlock),
        sharedMemPerMultiprocessor(device.sharedMemPerMultiprocessor),
        numSms(device.multiProcessorCount),
        sharedMemPerBlockOptin(device.sharedMemPerBlockOptin),
        reservedSharedMemPerBlock(device.reservedSharedMemPerBlock) {}
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
  int maxThreadsPerBlock, numRegs;
  size_t sharedSizeBytes;
  cudaOccPartitionedGCConfig partitionedGCConfig;
  cudaOccFuncShmemConfig shmemLimitConfig;
  size_t maxDynamicSharedSizeBytes;
  int numBlockBarriers;
#ifdef __cplusplus
  cudaOccFuncAttributes() { __builtin_memset(static_cast<void*>(this), 0, sizeof *this); }
  template <class Attributes>
  cudaOccFuncAttributes(const Attributes& kernel)
      : maxThreadsPerBlock(kernel.maxThreadsPerBlock),
        numRegs(kernel.numRegs),
        sharedSizeBytes(kernel.sharedSizeBytes),
        partitionedGCConfig(PARTITIONED_GC_OFF),
        shmemLimitConfig(FUNC_SHMEM_LIMIT_OPTIN),
        maxDynamicSharedSizeBytes(size_t(kernel.maxDynamicSharedSizeBytes)),
        numBlockBarriers(1) {}
#endif
} cudaOccFuncAttributes;

typedef struct cudaOccDeviceState {
  cudaOccCacheConfig cacheConfig;
  int carveoutConfig;  // A percentage, or a cudaOccCarveoutConfig.
#ifdef __cplusplus
  cudaOccDeviceState() : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT) {}
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
  int activeBlocksPerMultiprocessor;
  unsigned limitingFactors;
  int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
  int allocatedRegistersPerBlock;
  size_t allocatedSharedMemPerBlock;
  cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;
