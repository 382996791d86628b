// A load through the read-only path is never made later than the program says, so a kernel may work in place.
// CUDA does not define this, and a GPU gives other values.
// UNSUPPORTED: gpu
#include <cstdio>

__global__ void rotate(int* values, int limit) {
  int t = threadIdx.x, next = __ldg(values + (t + 40) % 96), own = __ldg(values + t);
  __syncthreads();
  values[t] = next;
  __syncthreads();
  if (t < limit) values[96 + t] = own;
}

int main() {
  int *values, wrong = 0;
  cudaMallocManaged(&values, 192 * sizeof(int));
  for (int i = 0; i < 96; i++) values[i] = i;
  rotate<<<1, 96>>>(values, 96);
  cudaDeviceSynchronize();
  for (int i = 0; i < 96; i++) wrong += values[i] != (i + 40) % 96 || values[96 + i] != i;
  printf("%d wrong\n", wrong);
}
