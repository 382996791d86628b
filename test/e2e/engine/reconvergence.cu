// Lanes come together again after branches, loops and recursive calls, and take volatile accesses in step.
// A GPU need not come together after a recursive call, and an H100 does not.
// UNSUPPORTED: gpu
#include <cstdio>

__device__ __noinline__ int descend(int depth, int lane) {
  if (depth == 0) return lane;
  int below = descend(depth - 1, lane) + (depth > 5 ? descend(depth - 2, lane) : 0);
  if (lane == 2) printf("lane %d leaves depth %d\n", lane, depth);
  return below + 1;
}

__global__ void calls() {
  int sum = descend(threadIdx.x % 3, threadIdx.x);
  printf("lane %d has %d\n", threadIdx.x, sum);
}

__global__ void loops(const int* trips) {
  int lane = threadIdx.x;
#pragma unroll 1
  for (int trip = 0; trip < trips[lane]; ++trip) {
    if ((lane + trip) % 2) printf("trip %d: lane %d is odd\n", trip, lane);
    __syncwarp(trip == 0 ? 0xd : trip == 1 ? 0x9 : 0x1);
  }
  __syncwarp();
  printf("lane %d is with %x\n", lane, __activemask());
}

__global__ void warp_synchronous() {
  __shared__ int slots[64];
  volatile int* sums = slots;
  int lane = threadIdx.x;
  sums[lane] = lane + 1;
  sums[lane + 32] = 0;
  for (int step = 16; step > 0; step /= 2) sums[lane] = sums[lane] + sums[lane + step];
  if (lane == 0) printf("sum %d\n", sums[0]);
}

int main() {
  int host[] = {3, 0, 1, 2}, *trips;
  cudaMalloc(&trips, sizeof host);
  cudaMemcpy(trips, host, sizeof host, cudaMemcpyHostToDevice);
  calls<<<1, 4>>>();
  loops<<<1, 4>>>(trips);
  warp_synchronous<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
