// Checks that kernels make. `RUN` prints how many a kernel made, and the first line that failed.
#pragma once

#include <climits>
#include <cstdio>

struct Tally {
  int checks = 0, first_failure = INT_MAX;
};
__device__ Tally tally;

__device__ inline void expect(bool holds, int line) {
  atomicAdd(&tally.checks, 1);
  if (!holds) atomicMin(&tally.first_failure, line);
}
#define EXPECT(...) expect((__VA_ARGS__), __LINE__)

inline void report(const char* name) {
  Tally seen, fresh;
  cudaError_t launched = cudaGetLastError(), copied = cudaMemcpyFromSymbol(&seen, tally, sizeof seen);
  cudaMemcpyToSymbol(tally, &fresh, sizeof fresh);
  if (launched || copied) {
    printf("%s: %s\n", name, cudaGetErrorName(launched ? launched : copied));
  } else if (seen.first_failure != INT_MAX) {
    printf("%s: line %d failed\n", name, seen.first_failure);
  } else {
    printf("%s: %d checks hold\n", name, seen.checks);
  }
}
#define RUN(kernel, blocks, threads, ...) (kernel<<<blocks, threads>>>(__VA_ARGS__), report(#kernel))

template <class T>
T* managed_zeros(size_t count = 1) {
  T* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(T));
  memset(static_cast<void*>(values), 0, count * sizeof(T));
  return values;
}
