// What a thread writes as it leaves is seen by those that go on past a barrier, or past a __syncwarp.
#include <cstdio>

template <bool kWholeBlock>
__global__ void largest(int* parked, int* out) {
  int t = threadIdx.x, best = (t * 37 + 11) % 101;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t >= half) {
      parked[t] = best;
      return;
    }
    kWholeBlock ? __syncthreads() : __syncwarp();
    best = max(best, parked[t + half]);
  }
  *out = best;
}

// Lanes leave at the end of a trip, into code that those which never enter the loop run too.
__global__ void relay(int* baton, int* out) {
  int t = threadIdx.x, held = 1;
  for (int round = 0; round < t; round++) {
    __syncthreads();
    held += baton[round];
  }
  baton[t] = held;
  if (t == blockDim.x - 1) *out = held;
}

// The way out is a result of a function, after which the block has more barriers.
__device__ bool fold(int* parked, int& sum) {
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half) {
      parked[threadIdx.x] = sum;
      return false;
    }
    __syncthreads();
    sum += parked[threadIdx.x + half];
  }
  return true;
}

__global__ void fold_then_go_on(int* parked, int* out) {
  int sum = threadIdx.x;
  bool stays = fold(parked, sum);
  parked[64 + threadIdx.x] = sum;
  if (!stays) return;
  __syncthreads();
  *out = sum;
}

int main() {
  int* memory;
  cudaMallocManaged(&memory, 129 * sizeof(int));
  auto show = [&](auto kernel, int threads) {
    cudaMemset(memory, 0, 129 * sizeof(int));
    kernel<<<1, threads>>>(memory + 1, memory);
    cudaDeviceSynchronize();
    printf("%d\n", *memory);
  };
  show(largest<true>, 128);
  show(largest<false>, 16);
  show(relay, 12);
  show(fold_then_go_on, 64);
}
