// Hopper's instructions: warpgroup products, bulk copies, mbarriers and clusters.
#include "../cases.h"

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void await(unsigned barrier, unsigned parity) {
  for (unsigned is_done = 0; !is_done;)
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
                 : "=r"(is_done)
                 : "r"(barrier), "r"(parity)
                 : "memory");
}

#define EIGHT(at)                                                                                                    \
  "+f"(d[at]), "+f"(d[at + 1]), "+f"(d[at + 2]), "+f"(d[at + 3]), "+f"(d[at + 4]), "+f"(d[at + 5]), "+f"(d[at + 6]), \
      "+f"(d[at + 7])

template <int kInAGroup>
__global__ void products(float* out, int trips) {
  __shared__ __align__(128) unsigned factors[512];
  for (int i = threadIdx.x; i < 512; i += blockDim.x) factors[i] = 0;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  unsigned long long descriptor = in_shared(factors) >> 4 | 8 << 16 | 16ULL << 32;
  float d[32] = {};
  for (int trip = 0; trip < trips; ++trip) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < kInAGroup; ++i)
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
          "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, %32, %32, 1, 1, 1, 0, 0;"
          : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
          : "l"(descriptor));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)::"memory");
  }
  float sum = 0;
  for (float each : d) sum += each;
  if (sum < 0) *out = sum;
}

/// One thread of each block moves its pieces through shared memory, one at a time.
__global__ void bulk_copy(const char* in, char* out, int bytes, int trips) {
  __shared__ __align__(128) char piece[16384];
  __shared__ unsigned long long arrival;
  if (threadIdx.x) return;
  unsigned barrier = in_shared(&arrival);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  for (int trip = 0; trip < trips; ++trip) {
    size_t at = size_t(trip * gridDim.x + blockIdx.x) * bytes;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     in_shared(piece)),
                 "l"(in + at), "r"(bytes), "r"(barrier)
                 : "memory");
    await(barrier, trip % 2);
    if (!out) continue;
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out + at), "r"(in_shared(piece)),
                 "r"(bytes)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}

__global__ void phases(int trips) {
  __shared__ unsigned long long arrival;
  unsigned barrier = in_shared(&arrival);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(blockDim.x) : "memory");
  __syncthreads();
  for (int trip = 0; trip < trips; ++trip) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier) : "memory");
    await(barrier, trip % 2);
  }
}

__device__ void meet_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void __cluster_dims__(2) cluster_barriers(int trips) {
  for (int trip = 0; trip < trips; ++trip) meet_cluster();
}

/// `step` is 0. Unless the loads are chained, it is what a load gives that does not matter.
template <bool kIsChained>
__global__ void __cluster_dims__(2) read_peer(int* out, unsigned step) {
  __shared__ unsigned zeros[1024];
  zeros[threadIdx.x] = 0;
  meet_cluster();
  unsigned at, sum = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(at) : "r"(in_shared(zeros + threadIdx.x)), "r"(1 - blockIdx.x % 2));
#pragma unroll 8
  for (int i = 0; i < 1024; ++i) {
    unsigned value;
    asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(value) : "r"(at));
    sum += value, at += kIsChained ? value : step;
  }
  meet_cluster();
  if (sum) *out = sum;
}

int main() {
  char* data = zeros<char>(256 * kMega);
  label("latency_wgmma"), products<1><<<1, 128>>>((float*)data, 1024);
  label("rate_wgmma"), products<8><<<kSms * 2, 256>>>((float*)data, 32);
  for (int bytes : {1024, 16384}) {
    label("latency_bulk", bytes), bulk_copy<<<1, 32>>>(data, nullptr, bytes, 256);
    for (int blocks : {1, 8})
      label("bulk_copy", bytes, blocks),
          bulk_copy<<<kSms * blocks, 32>>>(data, data + 128 * kMega, bytes, 64 * 4096 / bytes / blocks);
  }
  label("latency_mbarrier"), phases<<<1, 128>>>(1024);
  label("latency_cluster_barrier"), cluster_barriers<<<2, 128>>>(1024);
  label("latency_peer"), read_peer<true><<<2, 32>>>((int*)data, 0);
  label("rate_peer"), read_peer<false><<<kSms, 1024>>>((int*)data, 0);
  return cudaDeviceSynchronize();
}
