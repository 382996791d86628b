// A warp is whole again between two branches on the same condition, though a compiler could join them into one.
#include <cstdio>

__global__ void hand_over(int* seen, int* sent, int value) {
  __shared__ volatile int box;
  bool is_sender = threadIdx.x == 9;
  box = 0;
  __syncthreads();
  if (is_sender) box = value;
  seen[threadIdx.x] = box;
  if (is_sender) *sent = 1;
}

__global__ void bracket() {
  bool is_last = threadIdx.x == 3;
  if (is_last) printf("[");
  printf("%d", threadIdx.x);
  if (is_last) printf("]\n");
}

int main() {
  int *seen, total = 0;
  cudaMallocManaged(&seen, 33 * sizeof(int));
  hand_over<<<1, 32>>>(seen, seen + 32, 10);
  bracket<<<1, 4>>>();
  cudaDeviceSynchronize();
  for (int lane = 0; lane < 32; lane++) total += seen[lane];
  printf("%d\n", total);
}
