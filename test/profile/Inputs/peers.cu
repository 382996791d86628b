// Each of two blocks fetches 1,024 bytes, reads the other's in two ways, and sends its own back.
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2) exchange(const int* in, int* out, int* sums) {
  __shared__ __align__(128) int tile[256];
  __shared__ unsigned long long arrival;
  auto cluster = cooperative_groups::this_cluster();
  unsigned own = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrival), other = 1 - blockIdx.x;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 1024;" ::"r"(barrier) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 1024, [%2];" ::"r"(own),
                 "l"(in + 256 * blockIdx.x), "r"(barrier)
                 : "memory");
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again;}" ::"r"(barrier)
                 : "memory");
  }
  cluster.sync();
  int theirs;
  asm volatile("{.reg .b32 at; mapa.shared::cluster.u32 at, %1, %2; ld.shared::cluster.u32 %0, [at];}"
               : "=r"(theirs)
               : "r"(own + 4 * threadIdx.x), "r"(other)
               : "memory");
  sums[64 * blockIdx.x + threadIdx.x] = theirs + cluster.map_shared_rank(tile, other)[2 * threadIdx.x];
  cluster.sync();
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(out + 128 * blockIdx.x), "r"(own)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

int main() {
  int* data;
  cudaMalloc(&data, 1 << 14);
  exchange<<<2, 64>>>(data, data + 1024, data + 2048);
  return cudaDeviceSynchronize();
}
