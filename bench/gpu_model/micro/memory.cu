// The second-level cache and DRAM: latency, rate by stride and by size, capacity, and rate by the warps in flight.
#include "../cases.h"

template <bool kSkipsFirstLevel>
__global__ void chase(const int* next, int* out, int steps) {
  int at = 0;
  for (int i = 0; i < steps; ++i) at = kSkipsFirstLevel ? __ldcg(next + at) : next[at];
  *out = at;
}

/// Makes `count` accesses, `stride` elements apart, in a ring of `mask + 1` elements.
template <class T>
__global__ void read(const T* in, float* out, unsigned count, unsigned stride, unsigned mask) {
  float sum = 0;
#pragma unroll 8
  for (unsigned i = thread_index(); i < count; i += thread_count()) {
    T value = __ldcg(in + (i * stride & mask));
    for (int part = 0; part < sizeof(T) / 4; ++part) sum += ((float*)&value)[part];
  }
  if (sum < 0) *out = sum;
}

template <class T>
__global__ void write(T* out, unsigned count, unsigned stride, unsigned mask) {
  for (unsigned i = thread_index(); i < count; i += thread_count()) out[i * stride & mask] = T{};
}

__global__ void reread(const float4* in, float* out, int count, int passes) {
  float sum = 0;
  for (int pass = 0; pass < passes; ++pass)
    for (int i = (thread_index() + pass * 37 * 256) % thread_count(); i < count; i += thread_count()) {
      float4 value = __ldcg(in + i);
      sum += value.x + value.y + value.z + value.w;
    }
  if (sum < 0) *out = sum;
}

template <class T>
__global__ void copy(const T* in, T* out, int count) {
#pragma unroll 1
  for (int i = thread_index(); i < count; i += thread_count()) out[i] = in[i];
}

__global__ void read_at_random(const float* in, float* out, unsigned mask) {
  if (in[scramble(thread_index()) & mask] < 0) *out = 1;
}
__global__ void write_at_random(float* out, unsigned mask) { out[scramble(thread_index()) & mask] = 0; }

/// Loads, meets, computes and meets again, so that only other blocks can hide a load.
__global__ void phases(const float* in, float* out, int work) {
  __shared__ float tile[256];
  float sum = 0;
  for (int trip = 0; trip < 64; ++trip) {
    tile[threadIdx.x] = in[trip * 4096 + blockIdx.x % 16 * 256 + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (int i = 0; i < work; ++i) sum += tile[(threadIdx.x + i) % 256];
    __syncthreads();
  }
  if (sum < 0) *out = sum;
}

int main() {
  constexpr int kFull = kSms * 8, kSmall = 2 * kMega - 1;
  constexpr unsigned kAll = ~0U;
  float* data = zeros<float>(128 * kMega);
  auto* wide = (float4*)data;
  int* ring = filled<int>(4096, [](unsigned i) { return (i + 64) % 4096; });
  int* path = filled<int>(4 * kMega, [](unsigned i) { return i + 992; });
  label("latency_l1"), chase<false><<<1, 1>>>(ring, (int*)data, 16384);
  label("latency_l2"), chase<true><<<1, 1>>>(ring, (int*)data, 4096);
  label("latency_dram"), chase<true><<<1, 1>>>(path, (int*)data, 4096);
  cudaMemset(data, 0, 4);
  for (int blocks : {1, 32, kSms * 2}) {
    unsigned count = blocks * 1024 * 256, mask = blocks == 1 ? 65535 : kSmall;
    for (int stride : {1, 2, 8, 32, 1056}) {
      label("l2_read", blocks, stride * 4), read<<<blocks, 1024>>>(data, data, count, stride, mask);
      label("l2_write", blocks, stride * 4), write<<<blocks, 1024>>>(data, count, stride, mask);
    }
    label("l2_read_wide", blocks), read<<<blocks, 1024>>>(wide, data, count, 1, mask / 4);
    label("l2_write_wide", blocks), write<<<blocks, 1024>>>(wide, count, 1, mask / 4);
  }
  for (int mb : {8, 16, 24, 32, 40, 48, 64})
    label("reread", mb), reread<<<kFull, 256>>>(wide, data, mb * kMega / 16, 8);
  for (int mb : {1, 4, 16, 32, 64, 256}) {
    int count = mb * kMega / 16;
    label("read", mb), read<<<kFull, 256>>>(wide, data, count, 1, kAll);
    label("write", mb), write<<<kFull, 256>>>(wide, count, 1, kAll);
    label("copy", mb), copy<<<count / 256, 256>>>(wide, wide + 16 * kMega, count);
  }
  for (int stride : {2, 8, 16, 32, 64, 256}) {
    label("read_strided", stride * 4), read<<<kFull, 256>>>(data, data, 128 * kMega / stride, stride, kAll);
    label("write_strided", stride * 4), write<<<kFull, 256>>>(data, 128 * kMega / stride, stride, kAll);
  }
  for (int stride : {2, 8, 32})
    label("write_part", stride * 4), write<<<kFull, 256>>>(data, 4 * kMega / stride, stride, kAll);
  for (int mb : {4, 16, 64, 512}) {
    label("read_at_random", mb), read_at_random<<<16384, 256>>>(data, data, mb * kMega / 4 - 1);
    label("write_at_random", mb), write_at_random<<<16384, 256>>>(data, mb * kMega / 4 - 1);
  }
  for (int blocks : {1, 2, 4, 8}) {
    label("in_flight", blocks), copy<<<kSms * blocks, 256>>>(data, data + 64 * kMega, 16 * kMega);
    label("in_flight_wide", blocks), copy<<<kSms * blocks, 256>>>(wide, wide + 16 * kMega, 4 * kMega);
    for (int work : {16, 64}) label("phases", blocks, work), phases<<<kSms * blocks, 256>>>(data, data, work);
  }
  return cudaDeviceSynchronize();
}
