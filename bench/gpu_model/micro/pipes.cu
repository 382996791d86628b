// Each operation's latency, as one warp's chain of 4,096, and its rate, as 1,024 in each of 2,048 threads on every SM.
#include <cuda_fp16.h>

#include "../cases.h"

template <class Operation, int kChains>
__global__ void repeat(typename Operation::Type* data, int trips) {
  typename Operation::Type x[kChains], y = data[32];
  for (int c = 0; c < kChains; ++c) x[c] = data[threadIdx.x % 32 + c];
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int step = 0; step < 32; ++step) x[step % kChains] = Operation::apply(x[step % kChains], y);
  }
  for (int c = 1; c < kChains; ++c) x[0] = x[0] + x[c];
  if (trips < 0 || thread_index() == 0) data[64] = x[0];
}

template <class Operation>
void measure(const std::string& name) {
  using T = typename Operation::Type;
  T* data = filled<T>(128, [](unsigned i) { return T(1.f + i % 3); });
  label("latency_" + name), repeat<Operation, 1><<<1, 32>>>(data, 128);
  label("rate_" + name), repeat<Operation, 4><<<kSms * 8, 256>>>(data, 32);
}

#define OPERATION(name, T, expression)                         \
  struct name##_operation {                                    \
    using Type = T;                                            \
    __device__ static T apply(T x, T y) { return expression; } \
  };
#define OPERATIONS(X)                               \
  X(fma, float, fmaf(x, y, y))                      \
  X(fma64, double, fma(x, y, y))                    \
  X(fma16, __half, __hfma(x, y, y))                 \
  X(multiply_add, unsigned, x* x + y)               \
  X(shift_xor, unsigned, x >> 3 ^ y ^ x)            \
  X(count_bits, unsigned, __popc(x) ^ y)            \
  X(convert, float, float(int(x)) + y)              \
  X(fast_sine, float, __sinf(x))                    \
  X(divide, float, y / x)                           \
  X(root, float, sqrtf(x) + y)                      \
  X(divide64, double, y / x)                        \
  X(root64, double, sqrt(x) + y)                    \
  X(divide_integer, unsigned, (y << 20) / (x | 1))  \
  X(divide_long, long long, (y << 40) / (x | 1))    \
  X(exp, float, expf(-x))                           \
  X(log, float, logf(x) + y)                        \
  X(sine, float, sinf(x) + y)                       \
  X(tanh, float, tanhf(x) + y)                      \
  X(power, float, powf(y, 1 / x))                   \
  X(exp64, double, exp(-x))                         \
  X(sine64, double, sin(x) + y)                     \
  X(shuffle, float, __shfl_xor_sync(~0U, x, 1) + y) \
  X(ballot, unsigned, __ballot_sync(~0U, x > y) + threadIdx.x)
OPERATIONS(OPERATION)

template <int kChains>
__global__ void products(float* out, unsigned a, int trips) {
  float c[kChains][4] = {};
  for (int trip = 0; trip < trips; ++trip)
    for (float* d : c)
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%4,%4,%4},{%4,%4},{%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(a));
  for (float* d : c) out[threadIdx.x] += d[0];
}

__global__ void barriers(int trips) {
#pragma unroll 16
  for (int trip = 0; trip < trips; ++trip) __syncthreads();
}

__global__ void rolled_loop(float* data, int trips) {
  float x = data[threadIdx.x];
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) x = x * x + 1;
  data[threadIdx.x] = x;
}

int main() {
#define MEASURE(name, ...) measure<name##_operation>(#name);
  OPERATIONS(MEASURE)
  float* out = zeros<float>(1024);
  label("latency_mma"), products<1><<<1, 32>>>(out, 0, 4096);
  label("rate_mma"), products<4><<<kSms * 4, 256>>>(out, 0, 256);
  for (int threads : {32, 256, 1024}) label("latency_barrier", threads), barriers<<<1, threads>>>(4096);
  label("rate_barrier"), barriers<<<kSms * 8, 256>>>(1024);
  label("latency_loop"), rolled_loop<<<1, 32>>>(out, 4096);
  return cudaDeviceSynchronize();
}
