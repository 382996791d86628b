// What generated kernels use besides CUDA. The marks tell the reference what a GPU does unasked.
#pragma once

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#ifdef __CUDACC__

/// Other threads run while this one reads what it is waiting for.
#define WAITING(read) (read)
/// These lanes have come together again, and all finish one statement before any starts the next.
#define IN_STEP(lanes)
/// A barrier is missing here, but no warp of a GPU gets so far ahead that it shows.
#define NO_WARP_FAR_AHEAD()

/// A float that is too large saturates, at 32 bits or more.
#define CONVERT(Integer, real) ((Integer)(real))

/// A barrier that may be met from different branches. The comment keeps a compiler from merging them.
#define BARRIER(comment) asm volatile("barrier.sync 0; // " #comment ::: "memory")
#define BARRIER_OF_SOME(id, threads) asm volatile("barrier.sync %0, %1;" ::"n"(id), "n"(threads) : "memory")
#define EXIT() asm volatile("exit;" ::: "memory")
/// Adds the product of two 8x16 matrices of bytes, of which each lane holds four.
#define MULTIPLY_MATRICES(c0, c1, a, b)                                                         \
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};" \
               : "+r"(c0), "+r"(c1)                                                             \
               : "r"(a), "r"(b))
/// The same for arrays of registers that hold 16x32 and 32x8, which the engine multiplies.
#define MULTIPLY_TILES(c, a, b)                                                                                     \
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, " \
      "%3};"                                                                                                        \
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])                                                              \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

#else
#include "reference_cuda.h"
#endif
