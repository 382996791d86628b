// flags: -rdc=true
// Work that kernels launch runs in order, descendants first and tail launches last; the heap is theirs to use.
// UNSUPPORTED: gpu
#include "Inputs/show.h"

__managed__ long long log_;
__managed__ void* huge;

__global__ void append(int digit) { log_ = log_ * 10 + digit; }
__global__ void append_and_free(int* digit) {
  append<<<1, 1>>>(*digit);
  cudaFree(digit);
}

__global__ void parent() {
  int* digit;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(9);
  cudaMalloc(&digit, sizeof *digit);
  *digit = 0x101;
  cudaMemsetAsync(digit, 0, sizeof *digit);
  cudaMemsetAsync(digit, 2, 1);
  append<<<1, 1>>>(1);
  append_and_free<<<1, 1>>>(digit);
  append<<<1, 1>>>(3);
  append<<<1, 2000>>>(4);
  printf("%s, ", cudaGetErrorName(cudaGetLastError()));
  printf("then %s; too large: %d\n", cudaGetErrorString(cudaGetLastError()), (huge = malloc(1 << 30)) == nullptr);
}

__global__ void count_down(int depth) {
  ++log_;
  if (depth) count_down<<<1, 1>>>(depth - 1);
}

int main() {
  parent<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
  printf("order %lld\n", log_);
  log_ = 0;
  count_down<<<1, 1>>>(999);
  MUST(cudaDeviceSynchronize());
  printf("depth %lld\n", log_);
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20));
}
