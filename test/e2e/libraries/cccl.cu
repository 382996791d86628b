// flags: -arch=sm_80 -DNDEBUG
// Thrust, CUB and libcu++, as NVIDIA ships them.
// REQUIRES: cccl
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <numeric>
#include <vector>

#include "../language/Inputs/expect.h"

__global__ void block_primitives(int* total) {
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Scan::TempStorage storage;
  __shared__ int sums[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  int i = threadIdx.x;
  if (i == 0) init(&barrier, 64);
  __syncthreads();
  Scan(storage).InclusiveSum(i, sums[i]);
  barrier.arrive_and_wait();
  EXPECT(sums[63 - i] == (63 - i) * (64 - i) / 2);
  EXPECT(cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(1) < 128);
}

int main() {
  std::vector<unsigned> keys(100000);
  for (size_t i = 0; i < keys.size(); i++) keys[i] = i * 2654435761U >> 3;
  thrust::device_vector<unsigned> device = keys;
  auto show = [&](const char* name) {
    std::vector<unsigned> copy(device.size());
    thrust::copy(device.begin(), device.end(), copy.begin());
    printf("%s: %s\n", name, copy == keys ? "as on the host" : "differs");
  };

  thrust::sort(device.begin(), device.end());
  std::sort(keys.begin(), keys.end());
  show("sort");
  thrust::inclusive_scan(device.begin(), device.end(), device.begin());
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  show("scan");
  RUN(block_primitives, 2, 64, managed_zeros<int>());
}
