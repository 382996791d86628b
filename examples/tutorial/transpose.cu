// Transposes a square matrix. docs/tutorial.md improves the kernel step by step.
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int TILE = 32;

__global__ void transpose(const float* in, float* out, int n) {
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  out[(left + x) * n + top + y] = in[(top + y) * n + left + x];
}

int main() {
  const int n = 16 * TILE;
  const size_t bytes = n * n * sizeof(float);
  std::vector<float> matrix(n * n), result(n * n);
  std::iota(matrix.begin(), matrix.end(), 0.0f);

  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(in, out, n);
  cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  bool is_right = true;
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column) is_right &= result[row * n + column] == matrix[column * n + row];
  puts(is_right ? "right" : "wrong");
  return !is_right;
}
