// Hopper's instructions as functions. libcu++'s <cuda/ptx> has such wrappers too, for all but `wgmma`.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>

__device__ inline unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

/// Dynamic shared memory, from a multiple of 1,024 bytes, where a swizzle's pattern starts. Ask for that much extra.
template <class T>
__device__ T& aligned_shared() {
  extern __shared__ char pool[];
  return *reinterpret_cast<T*>(pool + (-shared_address(pool) & 1023));
}

__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

struct Mbarrier {
  __device__ void init(unsigned arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
    asm volatile("fence.proxy.async; fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  /// Arrives at this barrier's twin in another block of the cluster.
  __device__ void arrive_in(unsigned rank) {
    asm volatile(
        "{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.release.cluster.shared::cluster.b64 _, "
        "[a]; }" ::"r"(shared_address(this)),
        "r"(rank)
        : "memory");
  }
  /// Arrives, and keeps the phase open until so many bytes have come too.
  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }
  /// Waits for the end of phase `phase`, counted from 0. Phase -1 is over from the start.
  __device__ void wait(int phase) {
    for (unsigned is_over = 0; !is_over;)
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(is_over)
                   : "r"(shared_address(this)), "r"(phase & 1)
                   : "memory");
  }

  uint64_t state;
};

__device__ inline void load_tile(void* tile, const CUtensorMap& map, int row, int column, Mbarrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          shared_address(tile)),
      "l"(&map), "r"(column), "r"(row), "r"(shared_address(&landed))
      : "memory");
}

/// The same, into each block of the cluster whose bit is set in `ranks`.
__device__ inline void multicast_tile(void* tile, const CUtensorMap& map, int row, int column, Mbarrier& landed,
                                      uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(tile)),
      "l"(&map), "r"(column), "r"(row), "r"(shared_address(&landed)), "h"(ranks)
      : "memory");
}

/// A warpgroup's 64 by 128 results, spread over its 128 threads.
struct Accumulators {
  /// Adds the product of 64 rows of A and 128 of B, each 64 halves long and swizzled over 128 bytes.
  __device__ void add_product(const __half* a, const __half* b) {
    pin();
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 64; k += 16) add_step(descriptor(a + k), descriptor(b + k));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin();
  }

  __device__ void store(float* corner, int pitch) const {
    int warp = threadIdx.x / 32 % 4, lane = threadIdx.x % 32;
    corner += (warp * 16 + lane / 4) * pitch + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64; i += 2)
      *reinterpret_cast<float2*>(corner + i / 2 % 2 * 8 * pitch + i / 4 * 8) = {d[i], d[i + 1]};
  }

 private:
  /// The start, 1,024 bytes from eight rows to the next eight, and the swizzle.
  __device__ static uint64_t descriptor(const __half* start) {
    return (shared_address(start) & 0x3FFFF) >> 4 | uint64_t{1024 >> 4} << 32 | uint64_t{1} << 62;
  }

  /// Keeps the compiler from moving a use of the registers into the time when `wgmma` has them.
  __device__ void pin() {
#pragma unroll
    for (float& sum : d) asm volatile("" : "+f"(sum)::"memory");
  }

  __device__ void add_step(uint64_t a, uint64_t b) {
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
        "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, "
        "%43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, 0, 0;"
        : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
        : "l"(a), "l"(b)
        : "memory");
#undef SIXTEEN
#undef FOUR
  }

  float d[64] = {};
};
