// The `main` of a whole program of generated kernels, for a GPU or to show one failure.
#pragma once

#include <unistd.h>

#include <cstdlib>

#include "launch.h"

namespace heddle::fuzz {

struct Job {
  const void* kernel;
  Launch launch;
};

/// Starts at the job that the command line names, since a fault or a hang ends the process.
inline int run_jobs(const std::vector<Job>& jobs, int argc, char** argv) {
  constexpr unsigned kSecondsForAKernel = 10;
  std::vector<uint32_t> input = input_words();
  void *device_input = nullptr, *device_output = nullptr;
  cudaMalloc(&device_input, 4 * input.size());
  cudaMemcpy(device_input, input.data(), 4 * input.size(), cudaMemcpyHostToDevice);
  for (size_t i = argc > 1 ? std::atoi(argv[1]) : 0; i < jobs.size(); ++i) {
    alarm(kSecondsForAKernel);
    const Launch& launch = jobs[i].launch;
    std::vector<uint32_t> output = launch.initial_output();
    cudaMalloc(&device_output, 4 * output.size());
    cudaMemcpy(device_output, output.data(), 4 * output.size(), cudaMemcpyHostToDevice);
    Arguments arguments(launch, uint64_t(device_input), uint64_t(device_output));
    cudaLaunchKernel(jobs[i].kernel, dim3(launch.grid[0], launch.grid[1], launch.grid[2]),
                     dim3(launch.block[0], launch.block[1], launch.block[2]), arguments.pointers().data(), 0, nullptr);
    cudaDeviceSynchronize();
    cudaMemcpy(output.data(), device_output, 4 * output.size(), cudaMemcpyDeviceToHost);
    cudaFree(device_output);
    if (cudaError_t error = cudaGetLastError()) return std::fprintf(stderr, "%s\n", cudaGetErrorName(error)), 1;
    print_result(output);
  }
  return 0;
}

}  // namespace heddle::fuzz
