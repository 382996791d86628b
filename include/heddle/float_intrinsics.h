// Fast approximations, arithmetic with a stated rounding, and conversions.
#pragma once

#include "attributes.h"

// In devicelib.bc, because they depend on -ftz or must stay safe from contraction.
__HEDDLE_LIBRARY float __sinf(float x);
__HEDDLE_LIBRARY float __cosf(float x);
__HEDDLE_LIBRARY float __tanf(float x);
__HEDDLE_LIBRARY float __expf(float x);
__HEDDLE_LIBRARY float __exp10f(float x);
__HEDDLE_LIBRARY float __logf(float x);
__HEDDLE_LIBRARY float __log2f(float x);
__HEDDLE_LIBRARY float __log10f(float x);
__HEDDLE_LIBRARY float __powf(float x, float y);
__HEDDLE_LIBRARY float __fdividef(float x, float y);
__HEDDLE_LIBRARY float __saturatef(float x);
__HEDDLE_LIBRARY float __frsqrt_rn(float x);
__HEDDLE_DEVICE void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

#if __HEDDLE_ARCH_AT_LEAST(750)
__HEDDLE_DEVICE float __tanhf(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
#endif

#define __HEDDLE_ROUNDED(Result, name, ...)       \
  __HEDDLE_LIBRARY Result name##_rn(__VA_ARGS__); \
  __HEDDLE_LIBRARY Result name##_rz(__VA_ARGS__); \
  __HEDDLE_LIBRARY Result name##_ru(__VA_ARGS__); \
  __HEDDLE_LIBRARY Result name##_rd(__VA_ARGS__);
__HEDDLE_ROUNDED(float, __fadd, float, float)
__HEDDLE_ROUNDED(float, __fsub, float, float)
__HEDDLE_ROUNDED(float, __fmul, float, float)
__HEDDLE_ROUNDED(float, __fdiv, float, float)
__HEDDLE_ROUNDED(float, __fmaf, float, float, float)
__HEDDLE_ROUNDED(float, __fmaf_ieee, float, float, float)
__HEDDLE_ROUNDED(float, __frcp, float)
__HEDDLE_ROUNDED(float, __fsqrt, float)
__HEDDLE_ROUNDED(double, __dadd, double, double)
__HEDDLE_ROUNDED(double, __dsub, double, double)
__HEDDLE_ROUNDED(double, __dmul, double, double)
__HEDDLE_ROUNDED(double, __ddiv, double, double)
__HEDDLE_ROUNDED(double, __fma, double, double, double)
__HEDDLE_ROUNDED(double, __drcp, double)
__HEDDLE_ROUNDED(double, __dsqrt, double)

__HEDDLE_ROUNDED(int, __float2int, float)
__HEDDLE_ROUNDED(unsigned, __float2uint, float)
__HEDDLE_ROUNDED(long long, __float2ll, float)
__HEDDLE_ROUNDED(unsigned long long, __float2ull, float)
__HEDDLE_ROUNDED(float, __double2float, double)
__HEDDLE_ROUNDED(int, __double2int, double)
__HEDDLE_ROUNDED(unsigned, __double2uint, double)
__HEDDLE_ROUNDED(long long, __double2ll, double)
__HEDDLE_ROUNDED(unsigned long long, __double2ull, double)
__HEDDLE_ROUNDED(float, __int2float, int)
__HEDDLE_ROUNDED(float, __uint2float, unsigned)
__HEDDLE_ROUNDED(float, __ll2float, long long)
__HEDDLE_ROUNDED(float, __ull2float, unsigned long long)
__HEDDLE_ROUNDED(double, __ll2double, long long)
__HEDDLE_ROUNDED(double, __ull2double, unsigned long long)
#undef __HEDDLE_ROUNDED

__HEDDLE_DEVICE double __int2double_rn(int x) { return x; }
__HEDDLE_DEVICE double __uint2double_rn(unsigned x) { return x; }

__HEDDLE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HEDDLE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HEDDLE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__HEDDLE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__HEDDLE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__HEDDLE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__HEDDLE_DEVICE int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
__HEDDLE_DEVICE int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
__HEDDLE_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

// Spellings that CUDA 12 dropped.
#define __HEDDLE_RENAMED(Result, name, Operand, current) \
  __HEDDLE_REPLACEABLE                                   \
  __attribute__((deprecated("use " #current))) __HEDDLE_DEVICE Result name(Operand x) { return current(x); }
__HEDDLE_RENAMED(float, saturate, float, __saturatef)
__HEDDLE_RENAMED(int, float_as_int, float, __float_as_int)
__HEDDLE_RENAMED(float, int_as_float, int, __int_as_float)
__HEDDLE_RENAMED(unsigned, float_as_uint, float, __float_as_uint)
__HEDDLE_RENAMED(float, uint_as_float, unsigned, __uint_as_float)
__HEDDLE_RENAMED(int, float2int, float, __float2int_rz)
__HEDDLE_RENAMED(unsigned, float2uint, float, __float2uint_rz)
__HEDDLE_RENAMED(float, int2float, int, __int2float_rn)
__HEDDLE_RENAMED(float, uint2float, unsigned, __uint2float_rn)
#undef __HEDDLE_RENAMED
