// flags: -Werror all-warnings
// `__trap` may end a `[[noreturn]]` function, or one with a result, and what was stored before it stays.
#include <cstdio>

[[noreturn]] __device__ void give_up(volatile int* reason) {
  *reason = 7;
  __threadfence_system();
  __trap();
}

__device__ int positive(int x) {
  if (x > 0) return x;
  __trap();
}

__global__ void check(int* reason, int limit) {
  if (positive(threadIdx.x + 1) > limit) give_up(reason);
}

int main() {
  int* reason;
  cudaMallocHost(&reason, sizeof(int));
  *reason = 0;
  for (int limit : {32, 31}) {
    check<<<1, 32>>>(reason, limit);
    cudaError_t error = cudaDeviceSynchronize();
    printf("%s %d\n", cudaGetErrorName(error), *reason);
  }
}
