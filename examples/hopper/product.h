// The host's part of each step of docs/hopper.md: C = A times the transpose of B, for square matrices of halves.
//
//   ./step [SIZE [RUNS]]    SIZE is a multiple of 256. With RUNS, it also prints the time of the fastest.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

struct Product {
  int n;
  __half *a, *b;
  float* c;
};

/// Describes a matrix to the copy engine, which is then to move boxes of `rows` by `columns`.
inline CUtensorMap tensor_map(__half* matrix, int n, unsigned rows, unsigned columns, CUtensorMapSwizzle swizzle) {
  cuuint64_t extents[] = {cuuint64_t(n), cuuint64_t(n)}, pitch = n * sizeof(__half);
  cuuint32_t box[] = {columns, rows}, steps[] = {1, 1};
  CUtensorMap map;
  if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, extents, &pitch, box, steps,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    std::puts("the tensor map was refused");
    std::exit(1);
  }
  return map;
}

/// Each step defines this.
void launch(const Product& product);

/// Small whole numbers, so that every order of summing gives the same answer.
inline std::vector<float> upload_random(__half*& device, int n, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> numbers(size_t(n) * n);
  for (float& number : numbers) number = float(int(random() % 9) - 4);
  std::vector<__half> halves(numbers.begin(), numbers.end());
  cudaMalloc(&device, halves.size() * sizeof(__half));
  cudaMemcpy(device, halves.data(), halves.size() * sizeof(__half), cudaMemcpyHostToDevice);
  return numbers;
}

inline float fastest_milliseconds(const Product& product, int runs) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  float fastest = 1e30F, milliseconds = 0;
  for (int run = 0; run < runs; run++) {
    cudaEventRecord(start), launch(product), cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    fastest = std::min(fastest, milliseconds);
  }
  return fastest;
}

int main(int argc, char** argv) {
  Product product{argc > 1 ? std::atoi(argv[1]) : 256};
  const size_t n = product.n;
  if (product.n <= 0 || n % 256 != 0) return std::puts("the size must be a multiple of 256"), 2;
  std::vector<float> a = upload_random(product.a, product.n, 1), b = upload_random(product.b, product.n, 2), c(n * n);
  cudaMalloc(&product.c, c.size() * sizeof(float));
  launch(product);
  cudaMemcpy(c.data(), product.c, c.size() * sizeof(float), cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) return std::puts(cudaGetErrorName(error)), 1;

  size_t wrong = 0;
  for (size_t i = 0; i < n * n; i++) {
    float sum = 0;
    for (size_t k = 0; k < n; k++) sum += a[i / n * n + k] * b[i % n * n + k];
    wrong += sum != c[i];
  }
  std::printf("%zu of %zu wrong\n", wrong, n * n);
  if (argc > 2) std::printf("%.5f ms\n", fastest_milliseconds(product, std::atoi(argv[2])));
  cudaFree(product.a), cudaFree(product.b), cudaFree(product.c);
  return wrong != 0;
}
