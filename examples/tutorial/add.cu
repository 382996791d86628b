// Adds two vectors, with one thread for each element.
#include <cstdio>
#include <vector>

__global__ void add(const float* a, const float* b, float* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int main() {
  const int n = 100000, threads = 256;
  const size_t bytes = n * sizeof(float);
  std::vector<float> ones(n, 1), twos(n, 2), result(n);

  float *a, *b, *sum;
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&sum, bytes);
  cudaMemcpy(a, ones.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, twos.data(), bytes, cudaMemcpyHostToDevice);
  add<<<(n + threads - 1) / threads, threads>>>(a, b, sum, n);
  cudaError_t status = cudaMemcpy(result.data(), sum, bytes, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(sum);

  printf("%s; the last sum is %g\n", cudaGetErrorString(status), result[n - 1]);
  return status != cudaSuccess;
}
