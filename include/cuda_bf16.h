// bfloat16, the upper half of a float, alone (__nv_bfloat16) and in pairs (__nv_bfloat162), for host and device code.
#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

typedef struct __align__(2) __nv_bfloat16_raw {
  unsigned short x;
} __nv_bfloat16_raw;
typedef struct __align__(4) __nv_bfloat162_raw {
  unsigned short x, y;
} __nv_bfloat162_raw;

#if defined(__cplusplus)
namespace __heddle {
struct BfloatFormat : NarrowFormat<8, 7> {
  static __HEDDLE_HOST_DEVICE unsigned short from_float(float x, Rounding mode) {
    if (mode != Rounding::rn) return NarrowFormat::from_float(x, mode);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return same_bits<unsigned short>(__nvvm_f2bf16_rn(x));
#else
    unsigned bits = same_bits<unsigned>(x);
    return x != x ? unsigned(not_a_number) : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
  }
};

struct BfloatArithmetic : EmulatedArithmetic<BfloatFormat> {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
// The one instruction there is adds as a 1 + b, and multiplies as a b - 0.
#define __HEDDLE_INSTRUCTIONS(suffix, Bits, type, constraint)                                                   \
  static __HEDDLE_HOST_DEVICE Bits fuse##suffix(Bits a, Bits b, Bits c) {                                       \
    asm("fma.rn." type " %0, %0, %1, %2;" : "+" constraint(a) : constraint(b), constraint(c));                  \
    return a;                                                                                                   \
  }                                                                                                             \
  static __HEDDLE_HOST_DEVICE Bits add##suffix(Bits a, Bits b) { return fuse##suffix(a, (Bits)0x3f803f80, b); } \
  static __HEDDLE_HOST_DEVICE Bits multiply##suffix(Bits a, Bits b) { return fuse##suffix(a, b, (Bits)0x80008000); }
  __HEDDLE_INSTRUCTIONS(, unsigned short, "bf16", "h")
  __HEDDLE_INSTRUCTIONS(_pair, unsigned, "bf16x2", "r")
#undef __HEDDLE_INSTRUCTIONS
#endif
};
}  // namespace __heddle

#define __HEDDLE_NAME(prefix, suffix) prefix##bfloat16##suffix
#define __HEDDLE_TO_OWN_PAIR __bfloat162bfloat162
#define __HEDDLE_ONE __nv_bfloat16
#define __HEDDLE_ONE_RAW __nv_bfloat16_raw
#define __HEDDLE_TWO __nv_bfloat162
#define __HEDDLE_TWO_RAW __nv_bfloat162_raw
#define __HEDDLE_OTHER __half
#define __HEDDLE_FORMAT __heddle::BfloatFormat
#define __HEDDLE_ARITHMETIC __heddle::BfloatArithmetic
#define __HEDDLE_PTX_TYPE "bf16"
#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
#define __HEDDLE_WITH_CONVERSIONS
#endif
#if !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
#define __HEDDLE_WITH_OPERATORS
#endif
#if !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
#define __HEDDLE_WITH_PAIR_OPERATORS
#endif
#include "heddle/float16.inc"

#if !defined(CUDA_NO_BFLOAT16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#if defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(900)
#define __HEDDLE_ATOMIC_ADD(Type, type, constraint)                                                         \
  __HEDDLE_DEVICE Type atomicAdd(Type* address, Type value) {                                               \
    auto bits = __heddle::bits_of(value);                                                                   \
    asm volatile("atom.add.noftz." type " %0, [%1], %0;" : "+" constraint(bits) : "l"(address) : "memory"); \
    return __heddle::same_bits<Type>(bits);                                                                 \
  }
__HEDDLE_ATOMIC_ADD(__nv_bfloat16, "bf16", "h")
__HEDDLE_ATOMIC_ADD(__nv_bfloat162, "bf16x2", "r")
#undef __HEDDLE_ATOMIC_ADD
#elif defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(700)
#define __HEDDLE_ATOMIC_ADD(Type, Bits, add)                                                                  \
  __HEDDLE_DEVICE Type atomicAdd(Type* address, Type value) {                                                 \
    Bits* word = reinterpret_cast<Bits*>(address);                                                            \
    Bits expected, found = __atomic_load_n(word, __ATOMIC_RELAXED);                                           \
    do {                                                                                                      \
      expected = found;                                                                                       \
      found = atomicCAS(word, expected, __heddle::BfloatArithmetic::add(expected, __heddle::bits_of(value))); \
    } while (found != expected);                                                                              \
    return __heddle::same_bits<Type>(found);                                                                  \
  }
__HEDDLE_ATOMIC_ADD(__nv_bfloat16, unsigned short, add)
__HEDDLE_ATOMIC_ADD(__nv_bfloat162, unsigned, add_pair)
#undef __HEDDLE_ATOMIC_ADD
#endif
#endif
