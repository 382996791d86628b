#include <cstdio>

extern __device__ int offset;
__device__ int scale(int value);
__managed__ int answer;

__global__ void compute(int value) { answer = scale(value) + offset; }

int main() {
  compute<<<1, 1>>>(8);
  cudaError_t error = cudaDeviceSynchronize();
  printf("%d %s\n", answer, cudaGetErrorName(error));
}
