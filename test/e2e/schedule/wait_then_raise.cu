// The first warp waits for the second, whose store looks like one that should be held back until all have read.
#include <cstdio>

__global__ void hand_down(int* out) {
  __shared__ volatile int flags[2];
  int warp = threadIdx.x / 32, seen = 6;
  if (threadIdx.x < 2) flags[threadIdx.x] = 0;
  __syncthreads();
  if (warp == 0)
    while ((seen = flags[1]) == 0) continue;
  if (threadIdx.x % 32 == 0) flags[warp] = seen + 1;
  __syncthreads();
  *out = flags[0];
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof *out);
  hand_down<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
}
