// flags: -arch=sm_90a -lcuda
// REQUIRES: cccl
// libcu++'s barriers, pipelines and cuda::ptx, and cooperative groups, where they use what 9.0 added.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda.h>

#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
namespace experimental = cuda::device::experimental;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int kThreads = 96, kBlocks = 4, kTrips = 5, kCount = kThreads * kBlocks;

__device__ int me() { return blockIdx.x * kThreads + threadIdx.x; }

/// By its size and alignment, a copy is a bulk one, a `cp.async` or a loop.
__global__ void copies_of_each_size(const int* in, int* out) {
  __shared__ alignas(16) int tile[kThreads];
  __shared__ Barrier arrived;
  cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&arrived, kThreads), experimental::fence_proxy_async_shared_cta();
  block.sync();
  auto take = [&](auto copy) {
    copy();
    arrived.arrive_and_wait();
    out[me()] = 3 * out[me()] + tile[kThreads - 1 - threadIdx.x];
    experimental::fence_proxy_async_shared_cta();
    arrived.wait(arrived.arrive());
  };
  take([&] { cuda::memcpy_async(block, tile, in + 4 * blockIdx.x, cuda::aligned_size_t<16>(sizeof tile), arrived); });
  take([&] { cuda::memcpy_async(block, tile, in + 1, cuda::aligned_size_t<4>(sizeof tile), arrived); });
  take([&] { cuda::memcpy_async(block, tile, in + blockIdx.x, sizeof tile, arrived); });
  take([&] { cuda::memcpy_async(block, (char*)tile, (const char*)in + 3, 77, arrived); });
  take([&] { cuda::memcpy_async(tile + threadIdx.x, in + me(), sizeof(int), arrived); });
  take([&] { cg::memcpy_async(block, tile, in + 8, cuda::aligned_size_t<16>(sizeof tile)), cg::wait(block); });
}

/// The first warp fetches, and the others add up.
__global__ void divided_pipeline(const int* in, int* out) {
  __shared__ alignas(16) int tiles[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
  for (int trip = 0; trip < kTrips; ++trip) {
    if (threadIdx.x < 32) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[trip % 2][2 * threadIdx.x], in + 64 * trip + 2 * threadIdx.x,
                         cuda::aligned_size_t<8>(8), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      out[me()] += (trip + 1) * tiles[trip % 2][threadIdx.x - 32];
      pipeline.consumer_release();
    }
  }
}

__global__ void parities_and_drops(const int* in, int* out) {
  __shared__ alignas(16) int tile[kThreads];
  __shared__ Barrier full, empty;
  if (threadIdx.x == 0) init(&full, 1), init(&empty, kThreads), ptx::fence_proxy_async();
  __syncthreads();
  for (int trip = 0; trip < kTrips; ++trip) {
    if (threadIdx.x == 0) {
      cuda::device::barrier_expect_tx(full, sizeof tile);
      cuda::device::memcpy_async_tx(tile, in + 8 * trip, cuda::aligned_size_t<16>(sizeof tile), full);
      (void)full.arrive();
    }
    if (trip % 2) full.wait_parity(true);
    while (!full.try_wait_parity_for(trip % 2, cuda::std::chrono::microseconds(50))) continue;
    out[me()] += tile[threadIdx.x];
    if (threadIdx.x % 7 == trip + 1) return empty.arrive_and_drop();
    empty.arrive_and_wait();
  }
}

/// A block's barrier takes arrivals from its neighbour.
__global__ void __cluster_dims__(kBlocks) ring(const int* in, int* out) {
  __shared__ int inbox[kThreads], total;
  __shared__ Barrier delivered;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) init(&delivered, kThreads), total = 0;
  auto token = cluster.barrier_arrive();
  int value = in[cluster.thread_rank()], next = (cluster.block_rank() + 1) % cluster.num_blocks();
  cluster.barrier_wait(std::move(token));
  cluster.map_shared_rank(inbox, next)[threadIdx.x] = value;
  uint64_t* theirs = cluster.map_shared_rank(cuda::device::barrier_native_handle(delivered), next);
  ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, theirs);
  delivered.wait_parity(false);
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int sum = cg::reduce(warp, inbox[threadIdx.x], cg::plus<int>());
  int* first_total = cluster.map_shared_rank(&total, 0);
  cg::invoke_one(warp, [&] { cuda::atomic_ref<int, cuda::thread_scope_device>(*first_total) += sum; });
  cg::sync(cluster);
  out[me()] = inbox[threadIdx.x] + *first_total + cluster.query_shared_rank(cluster.map_shared_rank(inbox, next)) +
              10 * __isClusterShared(first_total) + 100 * __isCtaShared(first_total);
  cluster.sync();
}

__global__ void __cluster_dims__(2) peers_by_ptx(const int* in, int* out) {
  __shared__ alignas(16) int mine[kThreads], sums[kThreads], pairs[2 * kThreads], both[kThreads], most;
  __shared__ uint64_t done;
  unsigned rank = ptx::get_sreg_cluster_ctarank(), t = threadIdx.x;
  auto peer = [=](auto* address) { return cg::this_cluster().map_shared_rank(address, rank ^ 1); };
  mine[t] = in[me()], sums[t] = t, most = 0;
  if (t == 0) ptx::mbarrier_init(&done, 2), ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  ptx::fence_proxy_async();
  ptx::barrier_cluster_arrive(ptx::sem_release), ptx::barrier_cluster_wait(ptx::sem_acquire);
  if (t == 0) {
    ptx::mbarrier_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared, &done, sizeof both);
    ptx::mbarrier_arrive(&done);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, peer(&done),
                                   4 * sizeof mine);
    ptx::cp_reduce_async_bulk(ptx::space_cluster, ptx::space_shared, ptx::op_add, peer(sums), mine, sizeof mine,
                              peer(&done));
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, both + rank * kThreads / 2, in + 4 * blockIdx.x,
                       sizeof both / 2, &done, uint16_t{3});
  }
  int pair[2] = {mine[t], int(ptx::get_sreg_clusterid_x() + 10 * ptx::get_sreg_nclusterid_x())};
  ptx::st_async(peer(pairs + 2 * t), pair, peer(&done));
  ptx::red_async(ptx::op_max, peer(&most), mine[t], peer(&done));
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &done, 0, 1000)) continue;
  sums[t] += 3 * pairs[2 * t] + pairs[2 * t + 1] + both[t] + most + ptx::get_sreg_is_explicit_cluster() +
             ptx::getctarank(ptx::space_cluster, peer(sums));
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (t == 0) {
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out + 4 * blockIdx.x, sums,
                              sizeof sums);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  }
  cg::this_cluster().sync();
}

__constant__ CUtensorMap in_map;
__device__ CUtensorMap out_map;

/// As the programming guide has it, with the maps in constant and in global memory.
__global__ void through_maps(const int*, int*) {
  __shared__ alignas(128) int tile[kThreads];
  __shared__ Barrier arrived;
  if (threadIdx.x == 0) init(&arrived, kThreads), experimental::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == 0)
    experimental::cp_async_bulk_tensor_2d_global_to_shared(tile, &in_map, 8 * blockIdx.x - 4, 1, arrived);
  arrived.wait(threadIdx.x ? arrived.arrive() : cuda::device::barrier_arrive_tx(arrived, 1, sizeof tile));
  tile[threadIdx.x] += threadIdx.x;
  experimental::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x) return;
  ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_sys, &out_map, ptx::n32_t<128>());
  experimental::cp_async_bulk_tensor_2d_shared_to_global(&out_map, 8 * blockIdx.x, 0, tile);
  experimental::cp_async_bulk_commit_group();
  experimental::cp_async_bulk_wait_group_read<0>();
  (&arrived)->~barrier();
}

void describe(CUtensorMap& symbol, int* memory) {
  cuuint64_t sizes[] = {32, kCount / 32}, strides[] = {32 * sizeof(int)};
  cuuint32_t box[] = {8, kThreads / 8}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, memory, sizes, strides, box, steps, {}, {}, {}, {});
  cudaMemcpyToSymbol(symbol, &map, sizeof map);
}

int main() {
  int values[kCount], *in, *out;
  for (int i = 0; i < kCount; ++i) values[i] = i * i % 1009;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  describe(in_map, in);
  describe(out_map, out);
  auto run = [&](const char* name, void (*kernel)(const int*, int*)) {
    cudaMemset(out, 0, sizeof values);
    kernel<<<kBlocks, kThreads>>>(in, out);
    cudaError_t error = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    unsigned digest = 0;
    for (int value : values) digest = digest * 1000003 + value;
    printf("%s: %s, %d %d, %08x\n", name, cudaGetErrorName(error), values[40], values[100], digest);
  };
  run("copies of each size", copies_of_each_size);
  run("divided pipeline", divided_pipeline);
  run("parities and drops", parities_and_drops);
  run("ring", ring);
  run("through maps", through_maps);
  run("peers by ptx", peers_by_ptx);
}
