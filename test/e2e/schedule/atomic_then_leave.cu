// An atomic that is the last thing its thread does is still seen by the threads that pass a barrier after it.
#include <cstdio>

template <bool kWholeBlock>
__global__ void vote(unsigned* masks, unsigned* seen) {
  if (threadIdx.x % 8 != 0) {
    atomicOr(&masks[blockIdx.x], 1u << threadIdx.x % 32);
    return;
  }
  kWholeBlock ? __syncthreads() : __syncwarp();
  if (threadIdx.x == 0) seen[blockIdx.x] = masks[blockIdx.x];
}

int main() {
  unsigned* memory;
  cudaMallocManaged(&memory, 12 * sizeof(unsigned));
  cudaMemset(memory, 0, 12 * sizeof(unsigned));
  vote<true><<<3, 96>>>(memory, memory + 3);
  vote<false><<<3, 32>>>(memory + 6, memory + 9);
  cudaDeviceSynchronize();
  printf("%x %x %x %x\n", memory[3], memory[5], memory[9], memory[11]);
}
