// Misuses of clusters, mbarriers, bulk copies and wgmma, one to a run. Prints the error that each gives.
#include <cstdint>
#include <cstdio>
#include <string>

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ unsigned in_peer(const void* pointer, unsigned rank) {
  unsigned address = 0;
  asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(rank));
  return address;
}

__device__ void start(uint64_t* barrier, unsigned count) {
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared_address(barrier)), "r"(count)
                 : "memory");
  __syncthreads();
}

__device__ void arrive(uint64_t* barrier, unsigned count) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)), "r"(count) : "memory");
}

__device__ void expect(uint64_t* barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)), "r"(bytes)
               : "memory");
}

__device__ int is_over(uint64_t* barrier, unsigned parity) {
  int over = 0;
  asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.s32 %0, 1, 0, p; }"
               : "=r"(over)
               : "r"(shared_address(barrier)), "r"(parity)
               : "memory");
  return over;
}

__device__ void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__device__ void linger() {
  for (int turn = 0; turn < 200; turn++) __nanosleep(20'000);
}

__global__ void arrivals(int* out, unsigned expected, unsigned each) {
  __shared__ uint64_t barrier;
  start(&barrier, expected);
  arrive(&barrier, each);
  __syncthreads();
  *out = is_over(&barrier, 0);
}

__global__ void bulk_load(int* data, unsigned to, unsigned from, unsigned bytes, unsigned expected) {
  __shared__ alignas(16) char tile[256];
  __shared__ uint64_t barrier;
  start(&barrier, 1);
  expect(&barrier, expected);
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   shared_address(tile) + to),
               "l"(reinterpret_cast<char*>(data) + from), "r"(bytes), "r"(shared_address(&barrier))
               : "memory");
  if (expected > bytes + 16)
    while (!is_over(&barrier, 0)) continue;
  linger();
  *data = is_over(&barrier, 0);
}

enum class Visit { Load, Store, Arrive, LoadAsOwn, Multicast };

/// Block 0 visits the block of rank `rank`. Block 1 has left by then, unless it `stays`.
__global__ void __cluster_dims__(2) visit(int* out, Visit how, unsigned rank, bool stays) {
  __shared__ alignas(16) int cell[4];
  __shared__ uint64_t barrier;
  start(&barrier, 1);
  cell[0] = 10 + blockIdx.x;
  sync_cluster();
  if (blockIdx.x == 0) {
    linger();
    if (how == Visit::Load) asm volatile("ld.shared::cluster.s32 %0, [%1];" : "=r"(*out) : "r"(in_peer(cell, rank)));
    if (how == Visit::LoadAsOwn) asm volatile("ld.shared::cta.s32 %0, [%1];" : "=r"(*out) : "r"(in_peer(cell, rank)));
    if (how == Visit::Store) asm volatile("st.shared::cluster.s32 [%0], 1;" ::"r"(in_peer(cell, rank)));
    if (how == Visit::Arrive)
      asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(in_peer(&barrier, rank)));
    if (how == Visit::Multicast)
      asm volatile(
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 16, [%2], "
          "%3;" ::"r"(shared_address(cell)),
          "l"(out), "r"(shared_address(&barrier)), "h"(uint16_t(1 << rank)));
    linger();
  }
  if (stays) sync_cluster();
}

__global__ void __cluster_dims__(2) one_block_waits_twice(int* out) {
  __shared__ uint64_t barrier;
  start(&barrier, 1);
  sync_cluster();
  if (blockIdx.x == 0) sync_cluster();
  if (blockIdx.x == 1 && out)
    while (!is_over(&barrier, 0)) continue;
}

__global__ void named_barrier(unsigned threads) { asm volatile("bar.sync 3, %0;" ::"r"(threads)); }

__global__ void product(int* out, unsigned threads, unsigned offset) {
  __shared__ alignas(128) char tile[2048];
  for (unsigned i = threadIdx.x; i < sizeof tile; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  if (threadIdx.x >= threads) return;
  uint64_t descriptor = (shared_address(tile) + offset) >> 4 | 8 << 16 | uint64_t{16} << 32;
  float d[4];
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 0, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3])
      : "l"(descriptor)
      : "memory");
  *out = 7 + d[0] + d[1] + d[2] + d[3];
}

int main(int, char** arguments) {
  std::string name = arguments[1];
  int *out = nullptr, result = -1;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  if (name == "arrivals_past_the_count") arrivals<<<1, 1>>>(out, 2, 3);
  if (name == "warp_ends_two_phases") arrivals<<<1, 32>>>(out, 16, 1);
  if (name == "warp_ends_many_phases") arrivals<<<1, 31>>>(out, 1, 1);
  if (name == "no_arrivals") arrivals<<<1, 1>>>(out, 1, 0);
  if (name == "count_of_zero") arrivals<<<1, 1>>>(out, 0, 1);
  if (name == "copy") bulk_load<<<1, 1>>>(out, 0, 0, 64, 64);
  if (name == "copy_nothing") bulk_load<<<1, 1>>>(out, 0, 0, 0, 0);
  if (name == "copy_to_odd_place") bulk_load<<<1, 1>>>(out, 8, 0, 64, 64);
  if (name == "copy_from_odd_place") bulk_load<<<1, 1>>>(out, 0, 8, 64, 64);
  if (name == "copy_odd_size") bulk_load<<<1, 1>>>(out, 0, 0, 72, 72);
  if (name == "copy_odd_size_rounded") bulk_load<<<1, 1>>>(out, 0, 0, 72, 64);
  if (name == "copy_past_shared") bulk_load<<<1, 1>>>(out, 0, 0, 1 << 14, 1 << 14);
  if (name == "copy_from_nowhere") bulk_load<<<1, 1>>>(out, 0, 1u << 31, 64, 64);
  if (name == "copy_less_than_expected") bulk_load<<<1, 1>>>(out, 0, 0, 64, 128);
  const char* visits[] = {"load", "store", "arrive", "load_as_own", "multicast"};
  for (int how = 0; how < 5; how++) {
    if (name == visits[how] + std::string("_peer")) visit<<<2, 1>>>(out, Visit(how), 1, true);
    if (name == visits[how] + std::string("_exited_peer")) visit<<<2, 1>>>(out, Visit(how), 1, false);
    if (name == visits[how] + std::string("_missing_peer")) visit<<<2, 1>>>(out, Visit(how), 2, true);
  }
  if (name == "peer_leaves_the_barrier") one_block_waits_twice<<<2, 64>>>(nullptr);
  if (name == "peer_never_arrives") one_block_waits_twice<<<2, 64>>>(out);
  if (name == "barrier_for_too_many") named_barrier<<<1, 64>>>(128);
  if (name == "barrier_for_odd_count") named_barrier<<<1, 64>>>(48);
  if (name == "product") product<<<1, 128>>>(out, 128, 0);
  if (name == "product_in_small_block") product<<<1, 64>>>(out, 64, 0);
  if (name == "product_by_half_a_group") product<<<1, 128>>>(out, 64, 0);
  if (name == "product_past_shared") product<<<1, 128>>>(out, 128, 1 << 15);
  cudaError_t error = cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%s: %s %d\n", name.c_str(), cudaGetErrorName(error), result);
}
