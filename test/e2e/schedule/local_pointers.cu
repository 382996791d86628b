// A pointer to the start of a local array is not null, and one that has gone past that start is below it.
#include <cstdio>

__global__ void scan(int n, int* out) {
  int squares[12];
  for (int i = 0; i < n; i++) squares[i] = (i + threadIdx.x) * (i + threadIdx.x);
  const int* even = nullptr;
  for (const int* p = squares + n - 1; p >= squares; p--)
    if (*p % 2 == 0) even = p;
  out[threadIdx.x] = even ? *even : -1;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 4 * sizeof *out);
  scan<<<1, 4>>>(5, out);
  cudaError_t status = cudaDeviceSynchronize();
  printf("%s %d %d %d %d\n", cudaGetErrorName(status), out[0], out[1], out[2], out[3]);
}
