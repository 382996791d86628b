// flags: -arch=sm_80
// Cooperative groups of every kind, their collectives, and asynchronous copies.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline_primitives.h>

#include "Inputs/expect.h"

namespace cg = cooperative_groups;

template <class Group>
__device__ void check_collectives(const Group& group) {
  int rank = group.thread_rank(), size = group.size();
  EXPECT(cg::reduce(group, rank, cg::plus<int>()) == size * (size - 1) / 2);
  EXPECT(cg::reduce(group, 0.5F * rank, cg::greater<float>()) == 0.5F * (size - 1));
  EXPECT(cg::inclusive_scan(group, rank) == rank * (rank + 1) / 2);
  EXPECT(cg::exclusive_scan(group, 2) == 2 * rank);
  EXPECT(group.shfl(make_short3(1, 2, rank), size - 1).z == size - 1);
  EXPECT(group.any(rank == size - 1));
  EXPECT(!group.all(rank > 0));
}

template <unsigned size>
__global__ void tiles() {
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<size>(block);
  EXPECT(tile.meta_group_rank() * size + tile.thread_rank() == block.thread_rank());
  EXPECT(tile.meta_group_size() * size == block.size());
  check_collectives(tile);
}

__device__ int sum_through_shared(const cg::thread_group& group, int* slots, int value) {
  slots[group.thread_rank()] = value;
  group.sync();
  int sum = 0;
  for (unsigned i = 0; i < group.size(); i++) sum += slots[i];
  group.sync();
  return sum;
}

__global__ void generic_groups() {
  __shared__ int slots[64];
  EXPECT(sum_through_shared(cg::this_thread_block(), slots, 1) == 64);
  int first = threadIdx.x & ~15;
  EXPECT(sum_through_shared(cg::tiled_partition(cg::this_thread_block(), 16), slots + first, first) == 16 * first);
}

__global__ void partitions() {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int lane = warp.thread_rank();
  cg::coalesced_group thirds = cg::labeled_partition(warp, lane % 3);
  EXPECT(thirds.thread_rank() == lane / 3 && thirds.size() == (lane % 3 == 2 ? 10 : 11));
  EXPECT(thirds.shfl_down(lane, 2) == (lane + 6 < 32 ? lane + 6 : lane));
  EXPECT(thirds.ballot(lane < 9) == 7);
  check_collectives(thirds);
  EXPECT(cg::binary_partition(warp, lane >= 27).size() == (lane >= 27 ? 5 : 27));
  EXPECT(cg::binary_partition<32>(warp, lane < 2).size() == (lane < 2 ? 2 : 30));
  EXPECT(cg::invoke_one_broadcast(warp, [] { return 42; }) == 42);
}

__global__ void aggregated_tickets(int* next, int* taken) {
  if (threadIdx.x % 5 != 0) return;
  cg::coalesced_group active = cg::coalesced_threads();
  int first = active.thread_rank() == 0 ? atomicAdd(next, active.size()) : 0;
  EXPECT(atomicAdd(&taken[active.shfl(first, 0) + active.thread_rank()], 1) == 0);
}

__global__ void asynchronous_copies(const int* from) {
  __shared__ alignas(16) int whole[101], piece[64];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, whole, from + 1, sizeof whole);
  cg::wait(block);
  EXPECT(whole[100 - threadIdx.x] == 101 - threadIdx.x);
  __pipeline_memcpy_async(&piece[2 * threadIdx.x], &from[2 * threadIdx.x + 2], 8, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(piece[2 * threadIdx.x] == 2 * threadIdx.x + 2 && piece[2 * threadIdx.x + 1] == 0);
}

// Each round reads what the opposite block wrote in the one before.
__global__ void grid_rounds(int* values) {
  cg::grid_group grid = cg::this_grid();
  int rank = grid.thread_rank(), opposite = grid.size() - 1 - rank;
  for (int round = 0; round < 5; round++) {
    values[rank] = round * rank;
    grid.sync();
    EXPECT(values[opposite] == round * opposite);
    grid.sync();
  }
}

int main() {
  RUN(tiles<4>, 1, dim3(8, 4, 2));
  RUN(tiles<32>, 2, 64);
  RUN(tiles<128>, 2, 256);
  RUN(generic_groups, 1, 64);
  RUN(partitions, 1, 64);
  RUN(aggregated_tickets, 2, 100, managed_zeros<int>(), managed_zeros<int>(40));
  int* values = managed_zeros<int>(128);
  for (int i = 0; i < 128; i++) values[i] = i;
  RUN(asynchronous_copies, 1, 32, values);
  void* arguments[] = {&values};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(grid_rounds), 2, 64, arguments);
  report("grid_rounds");
}
