// Launches one kernel with as many block shapes as its argument says, and checks that each thread ran.
#include <cstdio>
#include <cstdlib>

__global__ void count(int* total) { atomicAdd(total, 1); }

int main(int, char** argv) {
  const dim3 shapes[] = {32, 64, 32, 96, 128, 160, 192, {8, 8}, {3, 5, 2}};
  int *total, expected = 0, counted = -1;
  cudaMalloc(&total, sizeof *total);
  cudaMemset(total, 0, sizeof *total);
  for (int i = 0; i < atoi(argv[1]); ++i) {
    count<<<2, shapes[i]>>>(total);
    expected += 2 * shapes[i].x * shapes[i].y * shapes[i].z;
  }
  cudaMemcpy(&counted, total, sizeof counted, cudaMemcpyDeviceToHost);
  return counted != expected;
}
