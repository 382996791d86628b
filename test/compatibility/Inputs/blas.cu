#include <cublas_v2.h>

#include <cstdio>

__global__ void count(float* matrix) { matrix[threadIdx.x] = threadIdx.x + 1; }

int main() {
  float *matrices = nullptr, square[4] = {}, one = 1, zero = 0;
  cudaMalloc(&matrices, 2 * sizeof square);
  count<<<1, 4>>>(matrices);
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, matrices, 2, matrices, 2, &zero, matrices + 4, 2);
  cudaMemcpy(square, matrices + 4, sizeof square, cudaMemcpyDeviceToHost);
  printf("%g %g %g %g\n", square[0], square[1], square[2], square[3]);
  return cublasDestroy(handle);
}
