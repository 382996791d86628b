// `tanhf` takes an approximate reciprocal, yet gives the same bits on a CPU and a GPU. This hashes its result for each
// float from 1/8, below which the divisor is 2, to 16, past which the argument is clamped.
#include <cstdio>

constexpr unsigned kOneEighth = 0x3E000000, kSixteen = 0x41800000, kThreads = 256, kEach = 256;

__managed__ unsigned hash;

__global__ void hash_results() {
  unsigned sum = 0, bits = kOneEighth + blockIdx.x * kThreads * kEach + threadIdx.x;
  for (unsigned i = 0; i < kEach; i++, bits += kThreads)
    sum += __float_as_uint(tanhf(__uint_as_float(bits))) * (bits * 0x9E3779B1 | 1);
  atomicAdd(&hash, sum);
}

int main() {
  hash_results<<<(kSixteen - kOneEighth) / kThreads / kEach, kThreads>>>();
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("%08x\n", hash);
}
