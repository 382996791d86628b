// Thrust and CUB are silent, and a fault inside them is reported at the line that calls them.
// clang-format off
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>

#include "array.h"

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2; }
};

__global__ void blocks(int* data, int valid) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ union { Sort::TempStorage sort; Reduce::TempStorage reduce; } storage;
  int t = threadIdx.x, keys[2] = {data[t], data[64 + t]};
  Sort(storage.sort).Sort(keys);
  __syncthreads();
  int sum = Reduce(storage.reduce).Sum(keys[0], valid);
  sum += Reduce(storage.reduce).Sum(keys[1]);                            // finds: race
  if (t == 0) data[0] = sum;
}

int main() {
  const int n = 9001;
  Array<int> data(n), odd(n);
  thrust::device_ptr<int> first(data.fill().data), kept(odd.data);
  thrust::inclusive_scan(first, first + n, first);
  int count = thrust::copy_if(first, first + n, kept, IsOdd()) - kept;
  int sum = thrust::reduce(kept, kept + count);
  sum += thrust::reduce(first, first + n + 1);                           // finds: out-of-bounds
  blocks<<<1, 64>>>(data, 50);
  return cudaDeviceSynchronize();
}
