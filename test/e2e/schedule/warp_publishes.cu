// Every lane of a converged warp has stored before any goes past a fence, and all see what one then does, also where
// threads run one at a time.
#include <cstdio>

__device__ int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }

__global__ void fill_then_clear(int* cells, int n) {
  cells[threadIdx.x] = depth(n);
  __threadfence();
  if (threadIdx.x == 0) atomicSub(&cells[31], 1);
  cells[32 + threadIdx.x] = 7;
  if (threadIdx.x == 2) atomicExch(&cells[60], 0);
  cells[64 + threadIdx.x] = cells[60 - threadIdx.x / 16];
}

int main() {
  int* cells;
  cudaMallocManaged(&cells, 96 * sizeof(int));
  fill_then_clear<<<1, 32>>>(cells, 6);
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d\n", cells[30], cells[31], cells[59], cells[60], cells[65]);
}
