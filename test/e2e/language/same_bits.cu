// flags: -arch=sm_80
// Operations with one right answer give a GPU's bits. Each line is a hash of one family's results over many operands;
// the expected hashes are an H100's under nvcc 13.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "Inputs/expect.h"

using Wide = unsigned long long;

__device__ Wide scramble(Wide x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15 + 1;
  return x ^ x >> 29;
}

template <class T>
__device__ T as(Wide bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

// A NaN's payload is not promised. Were this a constant, LLVM would take it for one more NaN.
__device__ Wide any_nan = ~0ULL;

template <class T>
__device__ Wide bits_of(T value) {
  Wide bits = 0;
  memcpy(&bits, &value, sizeof value);
  return value != value ? any_nan : bits;
}
__device__ Wide bits_of(half2 pair) { return bits_of(pair.x) * 3 + bits_of(pair.y); }
__device__ Wide bits_of(nv_bfloat162 pair) { return bits_of(pair.x) * 3 + bits_of(pair.y); }

// A thread's operands. `h` and `b` take every value; the others have all magnitudes, and often few bits set.
struct Operands {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  Wide first = scramble(scramble(id)), second = scramble(first), third = scramble(second);
  Wide wide = (id & 1 ? first : first & second & third) >> id / 2 % 64 ^ (id & 128 ? ~0ULL : 0);
  unsigned i = first, j = second, k = third;
  float x = as<float>(id << 16 | (id & 1 ? i >> 16 : 0)), y = as<float>(j), z = int(k) * 0x1p-20F;
  double u = as<double>(first), v = (long long)second * 0x1p-40, w = (long long)third * 0x1p-30;
  half h = as<half>(id), g = as<half>(j), f = as<half>(k);
  nv_bfloat16 b = as<nv_bfloat16>(id), c = as<nv_bfloat16>(j), d = as<nv_bfloat16>(k);

  template <class... Results>
  __device__ Wide hash(Results... results) const {
    Wide sum = 0, weight = -1;
    ((sum += (weight += 2) * scramble(scramble(id) + bits_of(results))), ...);
    return sum;
  }
};

#define MODES(name, ...) name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)
#define PACKED(name) name##2(i, j), name##4(i, j)
#define FP8(format, saturation) \
  __nv_cvt_float_to_fp8(x, saturation, format), __nv_cvt_double_to_fp8(z, saturation, format)

#define FAMILIES(X)                                                                                                  \
  X(float_rounding, MODES(__fadd, x, z), MODES(__fmul, x, y), MODES(__fmaf, x, z, y), MODES(__fdiv, x, y),           \
    MODES(__fsqrt, x), MODES(__frcp, x), __frsqrt_rn(x), __saturatef(x))                                             \
  X(double_rounding, MODES(__dsub, v, w), MODES(__dmul, u, v), MODES(__fma, v, w, v), MODES(__ddiv, u, w),           \
    MODES(__dsqrt, u))                                                                                               \
  X(conversions, MODES(__float2int, x), MODES(__float2ull, x), MODES(__double2uint, w), MODES(__double2float, u),    \
    MODES(__ll2float, wide), MODES(__ull2double, wide), MODES(__uint2float, i))                                      \
  X(integers, __popcll(wide), __clzll(wide), __ffsll(wide), __brev(i), __byte_perm(i, j, k), __mul24(i, j),          \
    __umul24(i, j), __mulhi(i, j), __umul64hi(first, wide), __mul64hi(first, wide), __sad(i, j, k), __usad(i, j, k), \
    __hadd(int(i), int(j)), __urhadd(i, j), __funnelshift_l(i, j, k), __funnelshift_rc(i, j, k % 64),                \
    __fns(i, j % 32, int(k % 9) - 4), __dp4a(int(i), int(j), int(k)), __dp2a_hi(i, j, k))                            \
  X(packed, PACKED(__vadd), PACKED(__vaddss), PACKED(__vsubus), PACKED(__vabsdiffs), PACKED(__vavgs),                \
    PACKED(__vhaddu), PACKED(__vmaxs), PACKED(__vsadu), PACKED(__vcmplts), PACKED(__vsetgeu), __vabsss4(i),          \
    __vnegss2(i), __vimax3_s16x2(i, j, k), __viaddmin_s32_relu(i / 2, -int(j / 2), k))                               \
  X(half_conversions, __half2float(h), MODES(__float2half, x), MODES(__half2short, h), MODES(__half2uint, h),        \
    MODES(__ll2half, wide), __double2half(v))                                                                        \
  X(half_arithmetic, __hadd_rn(h, g), __hmul_rn(h, g), __hfma(h, g, f), __hfma_relu(h, g, f), __hsub_sat(h, g),      \
    __hmax(h, g), __hmin_nan(h, g), __habs(h), __hltu(h, g), __hisinf(h), hrint(h), hfloor(h), hsqrt(h),             \
    __hfma2(half2(h, g), half2(g, f), half2(f, h)), __hge2(half2(h, g), half2(g, f)))                                \
  X(bfloat_conversions, MODES(__float2bfloat16, x), MODES(__bfloat162int, b), MODES(__ull2bfloat16, wide),           \
    __double2bfloat16(u))                                                                                            \
  X(bfloat_arithmetic, __hadd_rn(b, c), __hmul_rn(b, c), __hfma(b, c, d), __hadd_sat(b, c), __hmin(b, c), __hneg(b), \
    __hne(b, c), htrunc(b), __hmul2_rn(nv_bfloat162(b, c), nv_bfloat162(c, d)))                                      \
  X(eight_bits, FP8(__NV_E4M3, __NV_SATFINITE), FP8(__NV_E5M2, __NV_SATFINITE), FP8(__NV_E5M2, __NV_NOSAT),          \
    float(__nv_fp8_e4m3(h)), float(__nv_fp8_e5m2(b)), __nv_fp8x2_e4m3(make_float2(x, z)).__x)

#define DEFINE(name, ...)                                     \
  struct name : Operands {                                    \
    __device__ Wide run() const { return hash(__VA_ARGS__); } \
  };
FAMILIES(DEFINE)

template <class Family>
__global__ void add_hashes(Wide* total) {
  atomicAdd(total, Family().run());
}

int main() {
  Wide* total = managed_zeros<Wide>();
#define SHOW(name, ...)                  \
  *total = 0;                            \
  add_hashes<name><<<256, 256>>>(total); \
  cudaDeviceSynchronize();               \
  printf("%s: %016llx\n", #name, *total);
  FAMILIES(SHOW)
}
