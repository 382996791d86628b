// A kernel whose arithmetic all has `.ftz` runs in the CPU's flushing mode. It must give the bits of one that flushes
// by hand, which a sum of doubles makes it do, on operands around the least normal number. The sums are an H200's.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>

constexpr int kCases = 1 << 16, kResults = 30;

#define UNARY(opcode, a)                           \
  ({                                               \
    float d;                                       \
    asm(opcode ".f32 %0, %1;" : "=f"(d) : "f"(a)); \
    d;                                             \
  })
#define BINARY(opcode, a, b)                                   \
  ({                                                           \
    float d;                                                   \
    asm(opcode ".f32 %0, %1, %2;" : "=f"(d) : "f"(a), "f"(b)); \
    d;                                                         \
  })
#define FMA(a, b, c)                                                          \
  ({                                                                          \
    float d;                                                                  \
    asm("fma.rn.ftz.f32 %0, %1, %2, %3;" : "=f"(d) : "f"(a), "f"(b), "f"(c)); \
    d;                                                                        \
  })

__device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

__device__ float operand(unsigned seed) {
  unsigned bits = mixed(seed), choice = mixed(~seed);
  unsigned exponent = (choice & 1 ? 0 : choice & 2 ? 125 : 62) + (choice >> 2) % 4;
  unsigned fraction = choice & 16 ? bits : choice & 32 ? bits % 4 : ~(bits % 4);
  return __uint_as_float((bits & 0x80000000) | exponent << 23 | (fraction & 0x7fffff));
}

template <bool kByHand>
__global__ void compute(unsigned* results, double* tiny) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  float a = operand(3 * index), b = operand(3 * index + 1), c = operand(3 * index + 2), product = 1, lesser;
  for (int trip = 0; trip <= index % 2; trip++) product = BINARY("mul.rn.ftz", product, trip ? b : a);
  asm("{ .reg .pred p; setp.lt.ftz.f32 p, %1, %2; selp.f32 %0, %1, %2, p; }" : "=f"(lesser) : "f"(a), "f"(b));
  float values[kResults] = {
      BINARY("add.rn.ftz", a, b), BINARY("sub.rn.ftz", a, b), BINARY("mul.rn.ftz", a, b), BINARY("div.rn.ftz", a, b),
      FMA(a, b, c), UNARY("sqrt.rn.ftz", a), UNARY("rcp.rn.ftz", a), BINARY("add.rn.ftz.sat", a, b),
      // What LLVM takes for identities, and what it can fold.
      BINARY("mul.rn.ftz", a, 1.0f), BINARY("mul.rn.ftz", a, -1.0f), BINARY("add.rn.ftz", a, -0.0f),
      BINARY("sub.rn.ftz", a, 0.0f), BINARY("sub.rn.ftz", -0.0f, a), BINARY("div.rn.ftz", a, 1.0f), FMA(a, 1.0f, -0.0f),
      product, BINARY("mul.rn.ftz", 1e-40f, 1e10f), BINARY("mul.rn.ftz", 1e-20f, 1e-20f), BINARY("div.rn.ftz", a, 2.0f),
      FMA(UNARY("neg.ftz", a), UNARY("abs.ftz", b), c), BINARY("mul.rn.ftz", UNARY("neg.ftz", a), -1.0f),
      // What the mode must leave as it is.
      lesser, BINARY("min.ftz", a, b), BINARY("max.ftz", a, b), UNARY("abs.ftz", a), UNARY("neg.ftz", a),
      __bfloat162float(__float2bfloat16(a)), __half2float(__float2half(a)), copysignf(a, b),
      __half2float(__hmul(__ushort_as_half(index), __ushort_as_half(mixed(index))))};
  for (int i = 0; i < kResults; i++) {
    unsigned bits = __float_as_uint(values[i]);
    results[i * kCases + index] = (bits & 0x7fffffff) > 0x7f800000 ? ~0U : bits;
  }
  if (kByHand && index == 0) *tiny += *tiny;
}

int main() {
  static unsigned in_mode[kResults][kCases], by_hand[kResults][kCases];
  unsigned* results;
  double *tiny, doubled = 0x1p-1070;
  cudaMalloc(&results, sizeof in_mode);
  cudaMalloc(&tiny, sizeof doubled);
  cudaMemcpy(tiny, &doubled, sizeof doubled, cudaMemcpyDefault);
  compute<false><<<kCases / 128, 128>>>(results, tiny);
  cudaMemcpy(in_mode, results, sizeof in_mode, cudaMemcpyDefault);
  compute<true><<<kCases / 128, 128>>>(results, tiny);
  cudaMemcpy(by_hand, results, sizeof by_hand, cudaMemcpyDefault);
  cudaMemcpy(&doubled, tiny, sizeof doubled, cudaMemcpyDefault);
  for (int i = 0; i < kResults; i++) {
    unsigned sum = 0, differing = 0;
    for (int index = 0; index < kCases; index++) {
      sum = sum * 31 + in_mode[i][index];
      differing += in_mode[i][index] != by_hand[i][index];
    }
    printf("%d: %08x, %u differ\n", i, sum, differing);
  }
  printf("a double kept: %d\n", doubled == 0x1p-1069);
}
