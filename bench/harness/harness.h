// What a workload is written against. Each workload is built three times:
//   by a CUDA compiler     `LAUNCH` starts its CUDA kernels
//   with -DBENCH_OPENCL    `LAUNCH` starts the same text as OpenCL kernels
//   with -DBENCH_NATIVE    its `#ifdef BENCH_NATIVE` part runs instead: loops written for a CPU, with OpenMP
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

[[noreturn]] inline void fail(const char* what, int code) {
  std::fprintf(stderr, "error: %s failed with code %d\n", what, code);
  std::exit(1);
}

struct Extent {
  unsigned x, y = 1;
};

inline unsigned blocks_for(int count, int block) { return (count + block - 1) / block; }

#if defined(BENCH_OPENCL)
#include "opencl.h"
#elif defined(BENCH_NATIVE)
#include "native.h"
#else
#include "cuda_backend.h"
#endif

/// Whole numbers below `limit`, divided by `divisor`. They are the same with every compiler.
template <class T>
std::vector<T> random_values(size_t count, unsigned limit, T divisor = 1) {
  static std::minstd_rand generator;  // NOLINT(bugprone-random-generator-seed): all versions need the same input.
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(generator() % limit) / divisor;
  return values;
}

/// Prints the best of three runs after an untimed one, and a checksum that weighs each result by its position.
template <class T, class Run>
void measure(const Buffer<T>& results, Run run) {
  double best = INFINITY;
  for (int round = 0; round <= 3; round++) {
    finish();
    auto start = std::chrono::steady_clock::now();
    run();
    finish();
    if (round > 0)
      best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  double checksum = 0;
  uint32_t weight = 1;
  for (T value : results.read()) checksum += static_cast<double>(value) * ((weight *= 2654435761U) >> 24);
  std::printf("%.12e %.6e\n", checksum, best);
}
