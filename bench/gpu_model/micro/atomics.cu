// Atomics, by type and by how their addresses spread: 16 from each thread in global memory, and 256 in shared memory.
#include "../cases.h"

enum Spread { kByLane, kAtRandom, kFirstLane, kByWarp };

__device__ unsigned bin_of(Spread spread, int trip, unsigned bins) {
  unsigned i = trip * thread_count() + thread_index();
  return (spread == kByLane ? i : scramble(spread == kByWarp ? i / 32 : i)) & (bins - 1);
}

template <class T>
__global__ void global(T* counts, Spread spread, unsigned bins, T amount) {
  if (spread == kFirstLane && threadIdx.x % 32) return;
  for (int trip = 0; trip < 16; ++trip) atomicAdd(counts + bin_of(spread, trip, bins), amount);
}

/// The compiler can see that the lanes share the address.
template <class T>
__global__ void one_address(T* total, T* out) {
  for (int trip = 0; trip < 16; ++trip) atomicAdd(total, out[threadIdx.x]);
}

__global__ void tickets(int* next, int* out) {
  for (int trip = 0; trip < 16; ++trip) out[thread_index()] = atomicAdd(next, 1);
}

template <class T, bool kAddsOne>
__global__ void shared(T* out, Spread spread, unsigned bins, T amount) {
  __shared__ T counts[1024];
  counts[threadIdx.x] = 0;
  __syncthreads();
  unsigned bin = bin_of(spread, 0, bins);
  for (int trip = 0; trip < 256; ++trip) atomicAdd(&counts[(bin + trip) & (bins - 1)], kAddsOne ? T(1) : amount);
  __syncthreads();
  out[threadIdx.x] = counts[threadIdx.x];
}

__global__ void chase(int* next) {
  int at = 0;
  for (int i = 0; i < 1024; ++i) at = atomicAdd(next + at, at);
}

__global__ void fences(int* out) {
  for (int i = 0; i < 256; ++i) out[threadIdx.x] = i, __threadfence();
}

template <class T>
void measure(const std::string& type, T* data) {
  for (unsigned bins : {1, 8, 32, 256, 4096, kMega}) {
    label("by_lane_" + type, bins), global<T><<<256, 256>>>(data, kByLane, bins, 1);
    if (bins > 1) label("at_random_" + type, bins), global<T><<<256, 256>>>(data, kAtRandom, bins, 1);
  }
  for (unsigned bins : {1, 32, 4096})
    label("first_lane_" + type, bins), global<T><<<256, 256>>>(data, kFirstLane, bins, 1);
  label("by_warp_" + type), global<T><<<256, 256>>>(data, kByWarp, kMega, 1);
  label("one_address_" + type), one_address<<<256, 256>>>(data, data + 1024);
  for (unsigned bins : {1, 8, 1024})
    label("shared_" + type, bins), shared<T, false><<<kSms, 1024>>>(data, kByLane, bins, 1);
  label("shared_at_random_" + type), shared<T, false><<<kSms, 1024>>>(data, kAtRandom, 256, 1);
}

int main() {
  int* data = zeros<int>(2 * kMega);
  label("latency_atomic"), chase<<<1, 1>>>(data);
  label("latency_fence"), fences<<<1, 32>>>(data);
  label("tickets"), tickets<<<256, 256>>>(data, data + 1024);
  for (unsigned bins : {1, 8, 1024})
    label("shared_ones", bins), shared<int, true><<<kSms, 1024>>>(data, kByLane, bins, 1);
  measure("int", data);
  measure("float", zeros<float>(kMega));
  measure("double", zeros<double>(kMega));
  return cudaDeviceSynchronize();
}
