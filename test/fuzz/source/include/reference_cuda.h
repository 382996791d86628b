// As much of CUDA as the generators use, in plain C++ for the host's compiler. It shares nothing with Heddle's.
#pragma once

#include "reference_threads.h"

#define __global__
#define __device__
#define __constant__
#define __shared__ static  // One block runs at a time.
#define __noinline__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define threadIdx reference_place.thread
#define blockIdx reference_place.block
#define blockDim reference_place.block_size
#define gridDim reference_place.grid_size

#define WAITING(read) (reference_yield(), read)
#define IN_STEP(lanes) __syncwarp(lanes)
#define NO_WARP_FAR_AHEAD() __syncthreads()
#define BARRIER(comment) __syncthreads()
#define BARRIER_OF_SOME(id, threads) reference_barrier(id, threads, false)
#define EXIT() reference_exit()

extern "C" int printf(const char*, ...);
#define memcpy __builtin_memcpy
#define memset __builtin_memset

/// Becomes whatever the kernel's parameter is.
struct Argument {
  void* bytes;
  template <class T>
  operator T() const {
    return *static_cast<T*>(bytes);
  }
};

#define VECTORS(name, T)                               \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; };                       \
  struct __align__(4 * sizeof(T)) name##4 { T x, y, z, w; };
VECTORS(uchar, u8)
VECTORS(short, i16)
VECTORS(uint, u32)
VECTORS(float, float)
VECTORS(ulonglong, u64)

#define FUNCTION(name, parameters, result) \
  template <class T = void>                \
  static auto name parameters {            \
    return result;                         \
  }

template <class To, class From>
static To bits_of(From value) {
  To bits{};
  memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
  return bits;
}

template <class T>
static T saturate(double value, T least, T most) {
  return value <= double(least) ? least : value >= double(most) ? most : T(value);
}

FUNCTION(min, (T a, T b), a < b ? a : b)
FUNCTION(max, (T a, T b), a < b ? b : a)
FUNCTION(__ldg, (const T* address), *address)
FUNCTION(__popc, (u32 bits), __builtin_popcount(bits))
FUNCTION(__ffs, (u32 bits), __builtin_ffs(bits))
FUNCTION(__clz, (u32 bits), bits ? __builtin_clz(bits) : 32)
FUNCTION(__umulhi, (u32 a, u32 b), u32(u64{a} * b >> 32))
FUNCTION(__float_as_uint, (float value), bits_of<u32>(value))
FUNCTION(__double_as_longlong, (double value), bits_of<i64>(value))
FUNCTION(__double2int_rz, (double value), saturate<i32>(value, 1U << 31, ~0U >> 1))
FUNCTION(__double2uint_rz, (double value), saturate<u32>(value, 0, ~0U))
FUNCTION(__double2ll_rz, (double value), saturate<i64>(value, 1ULL << 63, ~0ULL >> 1))
FUNCTION(__double2ull_rz, (double value), saturate<u64>(value, 0, ~0ULL))
#define __float2int_rz __double2int_rz
#define __float2uint_rz __double2uint_rz
#define __float2ll_rz __double2ll_rz
#define __float2ull_rz __double2ull_rz

#define CONVERT(Integer, real)                                                                    \
  Integer(sizeof(Integer) == 8 ? (Integer(-1) < 0 ? __double2ll_rz(real) : __double2ull_rz(real)) \
                               : (Integer(-1) < 0 ? u32(__double2int_rz(real)) : __double2uint_rz(real)))

FUNCTION(__threadfence, (), void())
FUNCTION(__threadfence_block, (), void())
FUNCTION(__syncthreads, (), void(reference_barrier(0, 0, false)))
FUNCTION(__syncthreads_count, (bool vote), reference_barrier(0, 0, vote))
FUNCTION(__syncthreads_or, (bool vote), int(reference_barrier(0, 0, vote) != 0))
FUNCTION(__syncthreads_and, (bool vote), int(reference_barrier(0, 0, !vote) == 0))
FUNCTION(__syncwarp, (u32 lanes), void(reference_exchange(lanes, 0)))

#define ATOMIC(name, updated)            \
  template <class T, class U>            \
  static T name(T* address, U operand) { \
    T old = *address, value = operand;   \
    *address = updated;                  \
    return old;                          \
  }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicSub, old - value)
ATOMIC(atomicMin, min(old, value))
ATOMIC(atomicMax, max(old, value))
ATOMIC(atomicAnd, old& value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicExch, value)
ATOMIC(atomicInc, old >= value ? 0 : old + 1)
FUNCTION(atomicCAS, (T * address, T expected, T value), *address == expected ? atomicExch(address, value) : *address)

/// `choose` is given the first lane of the caller's group, and the caller's place in it.
template <class T, class Choose>
static T shuffle(u32 lanes, T value, int width, Choose choose) {
  int place = reference_place.lane % width, first = reference_place.lane - place;
  return bits_of<T>(reference_exchange(lanes, bits_of<u64>(value))[first + choose(place)]);
}

#define SHUFFLE(name, source)                                  \
  FUNCTION(name, (u32 lanes, T value, int by, int width = 32), \
           shuffle(lanes, value, width, [=](int own) { return source; }))
SHUFFLE(__shfl_sync, by % width)
SHUFFLE(__shfl_xor_sync, own ^ by)  // `by` is less than `width`.
SHUFFLE(__shfl_up_sync, own < by ? own : own - by)
SHUFFLE(__shfl_down_sync, own + by >= width ? own : own + by)

#define OVER_LANES(name, T, start, step)                              \
  static T name(u32 lanes, u32 own) {                                 \
    const u64* values = reference_exchange(lanes, own);               \
    u32 result = start;                                               \
    for (int lane = 0; lane < 32; ++lane)                             \
      if (u32 other = values[lane]; lanes >> lane & 1) result = step; \
    return result;                                                    \
  }
OVER_LANES(__ballot_sync, u32, 0, result | u32(other != 0) << lane)
OVER_LANES(__any_sync, int, 0, result || other)
OVER_LANES(__all_sync, int, 1, result&& other)
OVER_LANES(__match_any_sync, u32, 0, result | u32(other == own) << lane)
OVER_LANES(__reduce_add_sync, u32, 0, result + other)
OVER_LANES(__reduce_min_sync, u32, ~0U, min(result, other))
OVER_LANES(__reduce_max_sync, u32, 0, max(result, other))
OVER_LANES(__reduce_xor_sync, u32, 0, result ^ other)

/// Four lanes hold each row of A, each column of B and each row of the product.
static void MULTIPLY_MATRICES(i32& c0, i32& c1, u32 a, u32 b) {
  const u64* held = reference_exchange(~0U, u64{b} << 32 | a);
  int row = reference_place.lane / 4, column = reference_place.lane % 4 * 2;
  auto element = [&](int line, int k, int shift) { return i8(held[4 * line + k / 4] >> (shift + 8 * (k % 4))); };
  for (int k = 0; k < 16; ++k) {
    c0 += element(row, k, 0) * element(column, k, 32);
    c1 += element(row, k, 0) * element(column + 1, k, 32);
  }
}

static void MULTIPLY_TILES(i32* c, const u32* a, const u32* b) {
  for (int i = 0; i < 4; ++i) MULTIPLY_MATRICES(c[i % 2 * 2], c[i % 2 * 2 + 1], a[i], b[i / 2]);
}
