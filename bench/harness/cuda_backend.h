// Buffers and launches on CUDA.
#pragma once

#include <cuda_runtime.h>

#include "dialect.h"

inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) fail(what, status);
}

inline void finish() {
  check(cudaGetLastError(), "a launch");
  check(cudaDeviceSynchronize(), "a kernel");
}

template <class T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values) : count_(values.size()) {
    check(cudaMalloc(&data_, count_ * sizeof(T)), "cudaMalloc");
    check(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy");
  }
  explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}

  operator T*() const { return data_; }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost), "cudaMemcpy");
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

inline dim3 to_dim3(Extent extent) { return {extent.x, extent.y}; }

#define LAUNCH(kernel, grid, block, ...) kernel<<<to_dim3(grid), to_dim3(block)>>>(__VA_ARGS__)

#include BENCH_KERNELS
