#include <cuda_fp16.h>

extern "C" __global__ void copy_quads(const float4* from, float4* to) { to[threadIdx.x] = from[threadIdx.x]; }

extern "C" __global__ void change_two_elements(float4* quads) {
  float4 quad = quads[threadIdx.x];
  quad.x += 1;
  quad.z += 1;
  quads[threadIdx.x] = quad;
}

extern "C" __global__ void sum(const float* terms, float* total, int count) {
  float running = 0;
  for (int i = 0; i < count; i++) running += terms[i];
  *total = running;
}

extern "C" __global__ void sum_unless_unrolled(const float* terms, float* total, int count) {
  float running = 0;
#pragma unroll 1
  for (int i = 0; i < count; i++) running += terms[i];
  *total = running;
}

extern "C" __global__ void sum_of_pairs(__half2* pairs, int count) {
  __half2 running = __float2half2_rn(0), term = *pairs;
  for (int i = 0; i < count; i++) running = running * term + term;
  *pairs = running;
}
