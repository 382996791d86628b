// IEEE half precision, alone (__half) and in pairs (__half2), for host and device code.
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "host_defines.h"
#include "vector_functions.h"

typedef struct __align__(2) __half_raw {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) __half2_raw {
  unsigned short x, y;
} __half2_raw;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#if defined(__cplusplus)
#include "heddle/narrow_float.h"

namespace __heddle {
struct HalfFormat : NarrowFormat<5, 10> {
#if defined(__CUDA_ARCH__)
  static __HEDDLE_HOST_DEVICE float to_float(unsigned short bits) { return same_bits<_Float16>(bits); }
  static __HEDDLE_HOST_DEVICE unsigned short from_float(float x, Rounding mode) {
    unsigned short bits;
    if (mode == Rounding::rn) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    if (mode == Rounding::rz) asm("cvt.rz.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    if (mode == Rounding::ru) asm("cvt.rp.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    if (mode == Rounding::rd) asm("cvt.rm.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
  }
#endif
};

struct HalfArithmetic : EmulatedArithmetic<HalfFormat> {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 530
#define __HEDDLE_INSTRUCTIONS(suffix, Bits, type, constraint)                                  \
  static __HEDDLE_HOST_DEVICE Bits add##suffix(Bits a, Bits b) {                               \
    asm("add.rn." type " %0, %0, %1;" : "+" constraint(a) : constraint(b));                    \
    return a;                                                                                  \
  }                                                                                            \
  static __HEDDLE_HOST_DEVICE Bits multiply##suffix(Bits a, Bits b) {                          \
    asm("mul.rn." type " %0, %0, %1;" : "+" constraint(a) : constraint(b));                    \
    return a;                                                                                  \
  }                                                                                            \
  static __HEDDLE_HOST_DEVICE Bits fuse##suffix(Bits a, Bits b, Bits c) {                      \
    asm("fma.rn." type " %0, %0, %1, %2;" : "+" constraint(a) : constraint(b), constraint(c)); \
    return a;                                                                                  \
  }
  __HEDDLE_INSTRUCTIONS(, unsigned short, "f16", "h")
  __HEDDLE_INSTRUCTIONS(_pair, unsigned, "f16x2", "r")
#undef __HEDDLE_INSTRUCTIONS
#endif
};
}  // namespace __heddle

#define __HEDDLE_NAME(prefix, suffix) prefix##half##suffix
#define __HEDDLE_TO_OWN_PAIR __half2half2
#define __HEDDLE_ONE __half
#define __HEDDLE_ONE_RAW __half_raw
#define __HEDDLE_TWO __half2
#define __HEDDLE_TWO_RAW __half2_raw
#define __HEDDLE_OTHER __nv_bfloat16
#define __HEDDLE_FORMAT __heddle::HalfFormat
#define __HEDDLE_ARITHMETIC __heddle::HalfArithmetic
#define __HEDDLE_PTX_TYPE "f16"
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 530
#define __HEDDLE_WITH_FUSING
#endif
#if !defined(__CUDA_NO_HALF_CONVERSIONS__)
#define __HEDDLE_WITH_CONVERSIONS
#endif
#if !defined(__CUDA_NO_HALF_OPERATORS__)
#define __HEDDLE_WITH_OPERATORS
#endif
#if !defined(__CUDA_NO_HALF2_OPERATORS__)
#define __HEDDLE_WITH_PAIR_OPERATORS
#endif
#include "heddle/float16.inc"

#if !defined(CUDA_NO_HALF)
typedef __half half;
typedef __half2 half2;
#endif
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half nv_half;
typedef __half2 nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#if defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(600)
__HEDDLE_DEVICE __half2 atomicAdd(__half2* address, __half2 value) {
  unsigned bits = __heddle::bits_of(value);
  asm volatile("atom.add.noftz.f16x2 %0, [%1], %0;" : "+r"(bits) : "l"(address) : "memory");
  return __heddle::same_bits<__half2>(bits);
}
#endif
#if defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(700)
__HEDDLE_DEVICE __half atomicAdd(__half* address, __half value) {
  unsigned short bits = __heddle::bits_of(value);
  asm volatile("atom.add.noftz.f16 %0, [%1], %0;" : "+h"(bits) : "l"(address) : "memory");
  return __ushort_as_half(bits);
}
#endif
#endif
