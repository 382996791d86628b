// Bit manipulation and integer arithmetic that C++ has no operator for.
#pragma once

#include "../vector_types.h"
#include "attributes.h"

__HEDDLE_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__HEDDLE_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HEDDLE_DEVICE int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
__HEDDLE_DEVICE int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
__HEDDLE_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__HEDDLE_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__HEDDLE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HEDDLE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__HEDDLE_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) { return __nvvm_fns(mask, base, offset); }
__HEDDLE_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__HEDDLE_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__HEDDLE_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The fourth bit of each selector, with which `prmt` would spread a sign, has no meaning here.
__HEDDLE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  return __nvvm_prmt(low, high, selectors & 0x7777);
}

__HEDDLE_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__HEDDLE_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__HEDDLE_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__HEDDLE_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__HEDDLE_DEVICE int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
__HEDDLE_DEVICE unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
__HEDDLE_DEVICE int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
__HEDDLE_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
__HEDDLE_DEVICE long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
__HEDDLE_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __nvvm_mulhi_ull(x, y);
}
__HEDDLE_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
__HEDDLE_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return __nvvm_sad_ui(x, y, sum); }

// Averages that cannot overflow, rounded down and up.
__HEDDLE_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__HEDDLE_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__HEDDLE_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__HEDDLE_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

#if __HEDDLE_ARCH_AT_LEAST(610)
#define __HEDDLE_DOT_PRODUCT(name, instruction, Word, Left, Right)              \
  __HEDDLE_DEVICE Word name(Word x, Word y, Word sum) {                         \
    asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));           \
    return sum;                                                                 \
  }                                                                             \
  __HEDDLE_DEVICE Word name(Left x, Right y, Word sum) {                        \
    return name(__builtin_bit_cast(Word, x), __builtin_bit_cast(Word, y), sum); \
  }
__HEDDLE_DOT_PRODUCT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__HEDDLE_DOT_PRODUCT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__HEDDLE_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__HEDDLE_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__HEDDLE_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__HEDDLE_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)
#undef __HEDDLE_DOT_PRODUCT
#endif
