// Threads that wait for other lanes, warps, blocks, streams and the host all finish.
#include <cstdio>

__device__ int lock, total, turn, arrived;

__global__ void lanes_share_a_lock() {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  *(volatile int*)&total = *(volatile int*)&total + 1;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void last_thread_goes_first() {
  while (atomicAdd(&turn, 0) != int(blockDim.x - 1 - threadIdx.x)) {
  }
  atomicAdd(&turn, 1);
}

__global__ void blocks_wait_for_all() {
  if (threadIdx.x == 0) {
    atomicAdd(&arrived, 1);
    while (*(volatile int*)&arrived < gridDim.x) {
    }
  }
  __syncthreads();
}

__global__ void wait_for(volatile int* flag, int value) {
  while (*flag != value) {
  }
}
__global__ void set(volatile int* flag, int value) { *flag = value; }

// Warp 0 fills a buffer and warp 1 empties it, in turns.
__global__ void named_barriers() {
  __shared__ int buffer[32];
  int sum = 0, lane = threadIdx.x % 32;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      buffer[lane] = 10 * round + lane;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += buffer[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  if (threadIdx.x == 32) printf("consumed %d\n", sum);
}

int read(const int& symbol) {
  int value = 0;
  cudaMemcpyFromSymbol(&value, symbol, sizeof value);
  return value;
}

int main() {
  lanes_share_a_lock<<<3, 70>>>();
  last_thread_goes_first<<<1, 70>>>();
  blocks_wait_for_all<<<24, 64>>>();
  printf("%d entries, %d turns, %d blocks\n", read(total), read(turn), read(arrived));
  named_barriers<<<1, 96>>>();

  int* flag;
  cudaMallocHost(&flag, sizeof *flag);
  set<<<1, 1>>>(flag, 1);
  wait_for<<<1, 1>>>(flag, 1);
  cudaDeviceSynchronize();
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  wait_for<<<2, 40, 0, first>>>(flag, 2);
  set<<<1, 1, 0, second>>>(flag, 2);
  cudaDeviceSynchronize();
  wait_for<<<2, 40>>>(flag, 3);
  *(volatile int*)flag = 3;
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
