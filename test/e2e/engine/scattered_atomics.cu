// No update is lost where kernels that could each do without locks run side by side, or beside the host's atomics.
// UNSUPPORTED: gpu
#include <cstdio>

constexpr int kCells = 4096, kBlocks = 512, kThreads = 128, kRounds = 40;

__device__ int cell() { return (blockIdx.x * kThreads + threadIdx.x) * 37 % kCells; }

__global__ void deposit(float* sums, int* counts) {
  atomicAdd(sums + cell(), 1);
  atomicAdd(sums + threadIdx.x, 1);
  atomicAdd(counts + cell(), 1);
}

__global__ void count_with_host(int* counts) { atomicAdd_system(counts + cell(), 1); }

int main() {
  float* sums;
  int* counts;
  cudaMallocManaged(&sums, kCells * sizeof *sums), cudaMemset(sums, 0, kCells * sizeof *sums);
  cudaMallocManaged(&counts, kCells * sizeof *counts), cudaMemset(counts, 0, kCells * sizeof *counts);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int round = 0; round < kRounds; round++) deposit<<<kBlocks, kThreads, 0, streams[round % 2]>>>(sums, counts);
  cudaDeviceSynchronize();

  long by_host = 0;
  for (int round = 0; round < kRounds; round++) count_with_host<<<kBlocks, kThreads, 0, streams[0]>>>(counts);
  while (cudaStreamQuery(streams[0]) == cudaErrorNotReady)
    for (int i = 0; i < kCells; i++, by_host++) __atomic_fetch_add(counts + i, 1, __ATOMIC_RELAXED);

  long sum = 0, count = 0;
  for (int i = 0; i < kCells; i++) sum += long(sums[i]), count += counts[i];
  printf("%ld %ld\n", sum, count - by_host);
}
