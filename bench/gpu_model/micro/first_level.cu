// Shared memory and the first-level cache: 1,024 requests from each of 32 warps on every SM, by the lanes' stride.
#include "../cases.h"

__device__ float sum_of(float x) { return x; }
__device__ float sum_of(float2 x) { return x.x + x.y; }
__device__ float sum_of(float4 x) { return x.x + x.y + x.z + x.w; }

/// `step` is 0, which the compiler does not know.
template <class T>
__global__ void cached(const T* in, float* out, int stride, int group, int step) {
  const T* at = in + threadIdx.x % 32 / group * stride;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < 1024; ++i, at += step) sum += sum_of(*at);
  if (sum < 0) *out = sum;
}

template <class T>
__global__ void shared(float* out, int stride, int group, int step) {
  __shared__ T tile[1024];
  tile[threadIdx.x] = T{};
  __syncthreads();
  int at = threadIdx.x % 32 / group * stride;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < 1024; ++i, at += step) sum += sum_of(tile[at]);
  if (sum < 0) *out = sum;
}

__constant__ float table[1024];
__global__ void constant(float* out, int group, int step) {
  int at = threadIdx.x % 32 / group;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < 1024; ++i, at += step) sum += table[at];
  if (sum < 0) *out = sum;
}

__global__ void chase_shared(int* out) {
  __shared__ int next[32];
  next[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  int at = 0;
  for (int i = 0; i < 4096; ++i) at = next[at];
  *out = at;
}

template <class T>
void measure(float* data, int stride, int group) {
  label("cached", sizeof(T), stride * sizeof(T), group), cached<<<kSms, 1024>>>((T*)data, data, stride, group, 0);
  if (stride > 32) return;
  label("shared", sizeof(T), stride * sizeof(T), group), shared<T><<<kSms, 1024>>>(data, stride, group, 0);
}

int main() {
  float* data = zeros<float>(kMega);
  for (int stride : {0, 1, 2, 4, 8, 16, 32, 33, 40, 65, 257, 1024, 1025, 1032}) measure<float>(data, stride, 1);
  for (int group : {4, 16}) measure<float>(data, 1024, group), measure<float>(data, 1025, group);
  for (int stride : {0, 1}) measure<float2>(data, stride, 1), measure<float4>(data, stride, 1);
  for (int group : {2, 8, 16}) measure<float4>(data, 1, group);
  measure<float4>(data, 2, 1), measure<float4>(data, 256, 1);
  for (int group : {32, 8, 1}) label("constant", group), constant<<<kSms, 1024>>>(data, group, 0);
  label("latency_shared"), chase_shared<<<1, 32>>>((int*)data);
  return cudaDeviceSynchronize();
}
