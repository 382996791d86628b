// usage: tiers LAUNCHES BLOCKS TRIPS. Prints a checksum from a kernel that is too long to be tuned at once.
#include <cstdio>
#include <cstdlib>

__global__ void stir(unsigned* total, int trips) {
  __shared__ unsigned row[64];
  unsigned x = blockIdx.x * 64 + threadIdx.x;
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int step = 0; step < 100; ++step) x = (x ^ x >> 7) * 40503 + step;
    row[threadIdx.x] = x;
    __syncthreads();
    x += row[63 - threadIdx.x] >> 3;
    __syncthreads();
  }
  atomicAdd(total, x);
}

int run(int launches, int blocks, int trips) {
  unsigned *total, sum = 0;
  cudaMalloc(&total, sizeof sum);
  cudaMemset(total, 0, sizeof sum);
  for (int launch = 0; launch < launches; ++launch) stir<<<blocks, 64>>>(total, trips);
  cudaError_t error = cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%08x\n", sum);
  return error;
}

#ifdef PLUGIN
int status = run(1, 20000, 2);
#else
int main(int, char** argv) { return run(atoi(argv[1]), atoi(argv[2]), atoi(argv[3])); }
#endif
