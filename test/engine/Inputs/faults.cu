// Runs the faulty kernel that its argument names, and prints the error.
#include <cassert>
#include <cstdio>
#include <string>

__global__ void store(int* p) { *p = 1; }

__global__ void wild_shared(int index) {
  __shared__ int slots[32];
  ((volatile int*)slots)[index] = 1;
}

__global__ void check(int limit) { assert(blockIdx.x * 4 + threadIdx.y < limit); }

__device__ int forever(int n) { return n < 0 ? 0 : forever(n + 1) * forever(n + 2); }
__global__ void recurse(int n) { printf("%d", forever(n)); }

__global__ void deadlock() {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;");
  else
    asm volatile("bar.sync 2, 64;");
}

int main(int, char** argv) {
  std::string name = argv[1];
  int on_host = 0;
  if (name == "null") store<<<8, 32>>>(nullptr);
  if (name == "host") store<<<8, 32>>>(&on_host);
  if (name == "shared") wild_shared<<<1, 1>>>(-1000000);
  if (name == "assert") check<<<2, dim3(1, 4)>>>(7);
  if (name == "recurse") recurse<<<1, 64>>>(0);
  if (name == "deadlock") deadlock<<<1, 64>>>();
  fprintf(stderr, "%s: %s\n", argv[1], cudaGetErrorName(cudaDeviceSynchronize()));
}
