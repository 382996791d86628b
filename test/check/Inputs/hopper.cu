// Hopper's asynchronous bugs. Each kernel is sound unless it is given its `Slip`. Macros keep findings at their uses.
// clang-format off
#include <cooperative_groups.h>

#include <cstdint>

#include "array.h"

namespace cg = cooperative_groups;

#define AT(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))
#define DO(text, ...) asm volatile(text ";" ::__VA_ARGS__ : "memory")
#define INIT(barrier, count) DO("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async", AT(barrier), "r"(count))
#define ARRIVE(barrier) DO("mbarrier.arrive.shared.b64 _, [%0]", AT(barrier))
#define EXPECT(barrier, bytes) DO("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1", AT(barrier), "r"(bytes))
#define WAIT(barrier, parity) asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::AT(barrier), "r"(parity) : "memory")
#define COPY "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
#define LOAD(to, from, bytes, barrier) DO(COPY " [%0], [%1], %2, [%3]", AT(to), "l"(from), "r"(bytes), AT(barrier))
#define STORE(to, from, bytes) DO("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group", "l"(to), AT(from), "r"(bytes))

enum Slip { None, NoWait, NoRelease, NoFence, EarlyFence, NoStart, NoEnd, TooLong, WrongCount };

__global__ void ring(const int* in, int* out, Slip slip) {
  __shared__ alignas(16) int stage[32];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) { INIT(&full, 1); INIT(&empty, 32); }
  __syncthreads();
  for (int step = 0; step < 3; step++) {
    if (threadIdx.x == 32) {
      WAIT(&empty, (step + 1) % 2);
      EXPECT(&full, slip == WrongCount ? 64 : 128);
      LOAD(stage, in + 32 * step, 128, &full);                           // finds: race
    } else if (threadIdx.x < 32) {
      WAIT(&full, step % 2);                                             // finds: barrier
      if (slip == NoRelease) ARRIVE(&empty);
      out[threadIdx.x] = stage[31 - threadIdx.x];
      if (slip != NoRelease) ARRIVE(&empty);
    }
  }
}

__global__ void loads(const int* in, int* out, Slip slip) {
  __shared__ alignas(16) int tile[64];
  __shared__ uint64_t landed;
  if (threadIdx.x == 0) {
    INIT(&landed, 1);
    EXPECT(&landed, 256);
    LOAD(tile, in + (slip == TooLong ? 80 : 0), 256, &landed);           // finds: out-of-bounds
  }
  __syncthreads();
  if (slip != NoWait) WAIT(&landed, 0);
  out[threadIdx.x] = tile[threadIdx.x];                                  // finds: race
  WAIT(&landed, 0);
}

// Either the writers or, after the barrier, the thread that copies may have the proxy fence.
template <Slip slip>
__global__ void stores(int* out) {
  __shared__ alignas(16) int row[64];
  for (int step = 0; step < 2; step++) {
    if (slip == EarlyFence) DO("fence.proxy.async");
    if (slip == NoWait) row[threadIdx.x] = step;                         // finds: race
    else if (slip == EarlyFence) row[threadIdx.x] = step + 1;
    else row[threadIdx.x] = step + 2;
    if (slip != EarlyFence && step == 0) DO("fence.proxy.async");
    __syncthreads();
    if (threadIdx.x == 0) {
      if (slip != EarlyFence && step == 1) DO("fence.proxy.async");
      if (slip == EarlyFence) STORE(out + 64 * step, row, 256);          // finds: race
      else if (slip == NoEnd) STORE(out + 64 * step, row, 256);          // warns: race
      else STORE(out + 64 * step, row, 256);
      if (slip != NoWait && (slip != NoEnd || step == 0)) DO("cp.async.bulk.wait_group.read 0");
    }
    __syncthreads();
  }
  if (slip != NoEnd) DO("cp.async.bulk.wait_group 0");
}

__global__ void __cluster_dims__(2) peers(int* out, Slip slip) {
  __shared__ int inbox[32], early;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned other = cluster.block_rank() ^ 1, t = threadIdx.x;
  if (slip == NoStart && t == 0) *cluster.map_shared_rank(&early, other) = 1;  // finds: race
  cluster.sync();
  cluster.map_shared_rank(inbox, other)[t] = t;                          // finds: race
  slip == NoWait ? __syncthreads() : cluster.sync();
  if (slip != NoWait || other == 0) out[32 * blockIdx.x + t] = inbox[t];
  if (slip == NoEnd) out[32 * blockIdx.x + t] = cluster.map_shared_rank(inbox, other)[t];  // finds: race
  if (slip != NoEnd) cluster.sync();
}

__global__ void __cluster_dims__(2) multicasts(const int* in, int* out) {
  __shared__ alignas(16) int tile[32], note[32];
  __shared__ uint64_t landed;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned rank = cluster.block_rank(), t = threadIdx.x;
  if (t == 0) { INIT(&landed, 1); EXPECT(&landed, 256); }
  cluster.sync();
  if (t == 0) DO(COPY ".multicast::cluster [%0], [%1], 64, [%2], 3", AT(tile + 16 * rank), "l"(in), AT(&landed));
  DO("st.async.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2]", "l"(cluster.map_shared_rank(&note[t], rank ^ 1)), "r"(t), "l"(cluster.map_shared_rank(&landed, rank ^ 1)));
  WAIT(&landed, 0);
  out[32 * blockIdx.x + t] = tile[t] + note[31 - t];
}

#define MULTIPLY(d, a, b) asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {%0, %1, %2, %3}, %4, %5, 1, 1, 1; wgmma.commit_group.sync.aligned;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b) : "memory")

__device__ uint64_t describe(const float* tile) { return __cvta_generic_to_shared(tile) >> 4 | 8 << 16 | 16ULL << 32; }

__global__ void products(float* out, Slip slip) {
  __shared__ alignas(128) float a[512], b[64], unfenced[64];
  int t = threadIdx.x;
  for (int i = t; i < 512; i += 128) a[i] = 1;
  if (t < 64) b[t] = 2;
  DO("fence.proxy.async");
  if (t < 64) unfenced[t] = 2;
  __syncthreads();
  float first[4] = {}, second[4] = {};
  MULTIPLY(first, describe(a), describe(slip == NoFence ? unfenced : b));  // finds: race
  MULTIPLY(second, describe(a), describe(b));
  DO("wgmma.wait_group.sync.aligned 1");
  for (int i = 0; i < 4; i++) out[4 * t + i] = first[i];
  if (slip == NoWait) out[4 * t] = 2 * second[0];                        // finds: race
  if (slip == NoRelease) MULTIPLY(first, describe(a), describe(b));
  if (slip == NoRelease && t == 0) b[0] = 0;                             // finds: race
  DO("wgmma.wait_group.sync.aligned 0");
  if (slip == None && t == 0) a[511] = b[1] = 0;
  for (int i = 0; i < 4; i++) out[4 * t + i] += second[i];
}

int main(int argc, char**) {
  Array<int> in(128), out(128);
  Array<float> sums(512);
  ring<<<1, 64>>>(in.fill(), out, None);
  loads<<<1, 64>>>(in, out, None);
  stores<None><<<1, 64>>>(out);
  peers<<<4, 32>>>(out, None);
  multicasts<<<4, 32>>>(in, out);
  products<<<1, 128>>>(sums, None);
  if (argc > 1) return cudaDeviceSynchronize();

  ring<<<1, 64>>>(in, out, NoRelease);
  for (Slip slip : {NoWait, TooLong}) loads<<<1, 64>>>(in, out, slip);
  stores<NoWait><<<1, 64>>>(out);
  stores<EarlyFence><<<1, 64>>>(out);
  stores<NoEnd><<<1, 64>>>(out);
  for (Slip slip : {NoStart, NoWait, NoEnd}) peers<<<2, 32>>>(out, slip);
  for (Slip slip : {NoFence, NoWait, NoRelease}) products<<<1, 128>>>(sums, slip);
  ring<<<1, 64>>>(in, out, WrongCount);
  cudaDeviceSynchronize();
}
