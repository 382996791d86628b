// Times thrust::sort of 16 million random keys beside one thread's std::sort, and checks that they agree.
//
//   heddle run -O3 bench/thrust_sort.cu
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

template <class Work>
double seconds_of(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
  constexpr size_t kKeys = size_t{1} << 24;
  constexpr int kRounds = 3;  // The first also compiles the kernels.
  std::vector<unsigned> keys(kKeys), from_device(kKeys);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));

  double best_thrust = INFINITY, best_std = INFINITY;
  for (int round = 0; round < kRounds; round++) {
    thrust::device_vector<unsigned> device = keys;
    std::vector<unsigned> host = keys;
    best_thrust = std::min(best_thrust, seconds_of([&] { thrust::sort(device.begin(), device.end()); }));
    best_std = std::min(best_std, seconds_of([&] { std::sort(host.begin(), host.end()); }));
    thrust::copy(device.begin(), device.end(), from_device.begin());
    if (from_device != host) return fputs("thrust::sort and std::sort disagree\n", stderr), 1;
  }
  printf("thrust::sort %.3f s, std::sort %.3f s, std/thrust %.2f\n", best_thrust, best_std, best_std / best_thrust);
}
