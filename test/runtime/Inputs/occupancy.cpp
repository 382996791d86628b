// cuda_occupancy.h over a sweep of kernels, on each architecture of the table of GPU models.
#include <cuda_occupancy.h>

#include <cstdio>
#include <initializer_list>

unsigned digest(std::initializer_list<size_t> values, unsigned sum) {
  for (size_t value : values) sum = sum * 1000003 + unsigned(value);
  return sum;
}

void sweep(int capability, int warps, int blocks, size_t shared, size_t reserved, size_t granule) {
  cudaOccDeviceProp device;
  device.computeMajor = capability / 10, device.computeMinor = capability % 10;
  device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = warps * 32, device.warpSize = 32;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536, device.numSms = 10;
  device.sharedMemPerBlock = 49152, device.sharedMemPerMultiprocessor = shared;
  device.sharedMemPerBlockOptin = shared - reserved, device.reservedSharedMemPerBlock = reserved;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1000, kernel.sharedSizeBytes = 1, kernel.maxDynamicSharedSizeBytes = 60000;
  cudaOccDeviceState state;
  cudaOccResult r;
  cudaOccMaxActiveBlocksPerMultiprocessor(&r, &device, &kernel, &state, 32, 0);
  if (r.blockLimitBlocks != blocks || r.allocatedSharedMemPerBlock != reserved + granule)
    std::printf("%d is not as the table has it\n", capability);

  unsigned active = 0, best = 0, available = 0;
  for (int registers : {0, 17, 64, 255})
    for (int carve_out : {-1, 0, 30, 100})
      for (size_t dynamic : {0, 5000, 40000, 55000, 61000})
        for (int opts_in : {0, 1}) {
          kernel.numRegs = registers, kernel.numBlockBarriers = 1 + registers % 5, state.carveoutConfig = carve_out;
          kernel.shmemLimitConfig = cudaOccFuncShmemConfig(opts_in);
          for (int threads : {1, 96, 257, 1024, 1025}) {
            size_t error = cudaOccMaxActiveBlocksPerMultiprocessor(&r, &device, &kernel, &state, threads, dynamic);
            active = digest({error, size_t(r.activeBlocksPerMultiprocessor), r.limitingFactors,
                             size_t(r.allocatedRegistersPerBlock), r.allocatedSharedMemPerBlock},
                            active);
          }
          int grid = 0, block = 0;
          cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &device, &kernel, &state, dynamic);
          best = digest({size_t(grid), size_t(block)}, best);
          cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(&grid, &block, &device, &kernel, &state,
                                                            [&](int threads) { return threads * dynamic / 500; });
          best = digest({size_t(grid), size_t(block)}, best);
          size_t bytes = 0;
          cudaOccAvailableDynamicSMemPerBlock(&bytes, &device, &kernel, &state, 1 + 2 * opts_in, 64);
          available = digest({bytes}, available);
        }
  std::printf("%d: %08x %08x %08x\n", capability, active, best, available);
}

int main() {
#define HEDDLE_ARCHITECTURE(capability, ptx, warps, blocks, shared, reserved, granule, ...) \
  sweep(capability, warps, blocks, shared, reserved, granule);
#include "support/gpu_models.def"
}
