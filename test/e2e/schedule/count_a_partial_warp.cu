// UNSUPPORTED: gpu
// A shuffle from a lane that is not there gives zero, even of a value that is the same in all lanes. PTX leaves it
// undefined.
#include <cstdio>

__global__ void count(int* out) {
  int lanes = 1;
  for (int step = 16; step > 0; step /= 2) lanes += __shfl_down_sync(~0u, lanes, step);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = lanes;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 2 * sizeof(int));
  count<<<1, 43>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d\n", out[0], out[1]);
}
