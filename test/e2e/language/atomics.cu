// flags: -arch=sm_80
// Every atomic, at each scope and width, on global and shared memory, and the orderings that fences give.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "Inputs/expect.h"

using Wide = unsigned long long;
constexpr int kThreads = 96;

struct Cells {
  int sum, difference, least, most, swapped;
  unsigned up, down, ored, anded, unsigned_most;
  Wide wide_sum, xored, wide_most;
  long long wide_least;
  float real;
  double precise;
};

#define DEFINE_UPDATE(scope)                                                                                  \
  __device__ void update##scope(Cells* c, int i) {                                                            \
    atomicAdd##scope(&c->sum, i), atomicSub##scope(&c->difference, 2);                                        \
    atomicMin##scope(&c->least, 40 - i), atomicMax##scope(&c->most, i - 40);                                  \
    atomicInc##scope(&c->up, 6), atomicDec##scope(&c->down, 6);                                               \
    atomicOr##scope(&c->ored, 1U << i % 20), atomicAnd##scope(&c->anded, ~(i & 6));                           \
    atomicMax##scope(&c->unsigned_most, i - 1U);                                                              \
    atomicAdd##scope(&c->wide_sum, 0xffffffffULL);                                                            \
    atomicXor##scope(&c->xored, 1ULL << i % 64);                                                              \
    atomicMax##scope(&c->wide_most, Wide(i) << 57);                                                           \
    atomicMin##scope(&c->wide_least, -(1LL << 40) * i);                                                       \
    atomicAdd##scope(&c->real, 0.25F), atomicAdd##scope(&c->precise, 0x1p-40);                                \
    for (int seen = 0, found; (found = atomicCAS##scope(&c->swapped, seen, seen + 3)) != seen;) seen = found; \
  }
DEFINE_UPDATE()
DEFINE_UPDATE(_block)
DEFINE_UPDATE(_system)

template <void update(Cells*, int)>
__device__ void check_updates(Cells* c) {
  if (threadIdx.x == 0) *c = {}, c->anded = 0xff, c->precise = 1;
  __syncthreads();
  update(c, threadIdx.x);
  __syncthreads();
  if (threadIdx.x != 0) return;
  EXPECT(c->sum == 95 * 48 && c->difference == -192 && c->least == -55 && c->most == 55 && c->swapped == 288);
  EXPECT(c->up == kThreads % 7 && c->down == 7 - kThreads % 7);
  EXPECT(c->ored == 0xfffff && c->anded == 0xf9 && c->unsigned_most == ~0U);
  EXPECT(c->wide_sum == kThreads * 0xffffffffULL && c->xored == 0xffffffff00000000);
  EXPECT(c->wide_most == 95ULL << 57 && c->wide_least == -(95LL << 40));
  EXPECT(c->real == 24 && c->precise == 1 + kThreads * 0x1p-40);
}

__global__ void every_operation(Cells* global) {
  __shared__ Cells shared;
  check_updates<update>(&shared);
  check_updates<update>(global);
  check_updates<update_block>(global);
  check_updates<update_system>(global);
}

struct Narrow {
  __half neighbour, half;
  __half2 halves;
  __nv_bfloat162 bfloats;
  __nv_bfloat16 bfloat;
  unsigned short word;
};

__global__ void sixteen_bits(Narrow* n) {
  atomicAdd(&n->half, __half(0.5F));
  atomicAdd(&n->halves, __floats2half2_rn(1, -2));
  atomicAdd(&n->bfloat, __nv_bfloat16(2.0F));
  atomicAdd(&n->bfloats, __floats2bfloat162_rn(-1, 1));
  int winners = __syncthreads_count(atomicCAS(&n->word, (unsigned short)0, (unsigned short)0xbeef) == 0);
  EXPECT(winners == 1 && n->word == 0xbeef && float(n->neighbour) == 0);
  EXPECT(float(n->half) == 48 && float(n->halves.x) == 96 && float(n->halves.y) == -192);
  EXPECT(float(n->bfloat) == 192 && float(n->bfloats.x) == -96 && float(n->bfloats.y) == 96);
}

// Each value that goes into the cell comes out once.
__global__ void old_values(unsigned* cell, int* seen) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x + 1;
  EXPECT(atomicAdd(&seen[atomicExch(cell, id)], 1) == 0);
}

__global__ void last_block_sees_all(volatile int* parts, unsigned* finished) {
  parts[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicInc(finished, gridDim.x) != gridDim.x - 1) return;
  for (int block = 0; block < gridDim.x; block++) EXPECT(parts[block] == block);
}

// A block waits for the one before it, whose plain store the flag's release and acquire order.
__global__ void release_and_acquire(int* data, int* turn) {
  while (__nv_atomic_load_n(turn, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) != blockIdx.x) continue;
  EXPECT(data[0] == 10 * blockIdx.x);
  data[0] += 10;
  int expected = -1;
  EXPECT(!__nv_atomic_compare_exchange_n(data + 1, &expected, 5, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED,
                                         __NV_THREAD_SCOPE_DEVICE));
  EXPECT(__nv_atomic_fetch_sub(data + 1, 2, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM) == expected);
  __nv_atomic_store_n(turn, blockIdx.x + 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
}

int main() {
  RUN(every_operation, 1, kThreads, managed_zeros<Cells>());
  RUN(sixteen_bits, 1, kThreads, managed_zeros<Narrow>());
  RUN(old_values, 64, 100, managed_zeros<unsigned>(), managed_zeros<int>(6401));
  RUN(last_block_sees_all, 500, 1, managed_zeros<int>(500), managed_zeros<unsigned>());
  RUN(release_and_acquire, 40, 1, managed_zeros<int>(2), managed_zeros<int>());
}
