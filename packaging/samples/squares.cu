#include <cuda/std/array>
#include <iostream>
#include <stdexcept>

__global__ void add_squares(cuda::std::array<int, 1>* sum) { atomicAdd(sum->data(), threadIdx.x * threadIdx.x); }

int main() {
  cuda::std::array<int, 1>* sum;
  cudaMallocManaged(&sum, sizeof *sum);
  sum->fill(0);
  add_squares<<<1, 10>>>(sum);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception& error) {
    std::cout << sum->front() << ' ' << threads << ' ' << error.what() << '\n';
  }
}
