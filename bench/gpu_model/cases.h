// What the programs in this folder share. Each prints one label for each launch, in order, and launches nothing else.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int kSms = 132;  // The H100's.
constexpr int kMega = 1 << 20;

/// Names the launch that follows.
template <class... Numbers>
void label(const std::string& name, Numbers... numbers) {
  if (cudaError_t error = cudaDeviceSynchronize()) {
    std::fprintf(stderr, "before %s: %s\n", name.c_str(), cudaGetErrorString(error));
    std::exit(1);
  }
  std::printf("case %s\n", (name + ... + ("/" + std::to_string(numbers))).c_str());
}

__host__ __device__ inline unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bU;
  x = (x ^ x >> 16) * 0x45d9f3bU;
  return x ^ x >> 16;
}

template <class T>
T* zeros(size_t count) {
  T* data = nullptr;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  return data;
}

template <class T, class Make>
T* filled(size_t count, Make make) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; ++i) host[i] = make(unsigned(i));
  T* data = zeros<T>(count);
  cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return data;
}

/// From 0.5 to 1.5.
template <class T = float>
T* noise(size_t count) {
  return filled<T>(count, [](unsigned i) { return T(0.5f + scramble(i) % 1024 / 1024.f); });
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_count() { return gridDim.x * blockDim.x; }
