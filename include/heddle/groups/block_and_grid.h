#pragma once

#include "thread_group.h"

namespace cooperative_groups {

// Heddle keeps the state of wide tiles in shared variables of its own, so this holds nothing.
template <unsigned max_block_size = 1024, unsigned max_block_size_in_cuda_11 = 0>
struct block_tile_memory {
  char unused;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  static __HEDDLE_DEVICE void sync() { __syncthreads(); }
  __HEDDLE_DEVICE arrival_token barrier_arrive() const { return {}; }
  __HEDDLE_DEVICE void barrier_wait(arrival_token&&) const { sync(); }

  static __HEDDLE_DEVICE unsigned thread_rank() { return details::rank_in_block(); }
  static __HEDDLE_DEVICE unsigned num_threads() { return details::threads_in_block(); }
  static __HEDDLE_DEVICE unsigned size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 group_index() { return blockIdx; }
  static __HEDDLE_DEVICE dim3 thread_index() { return threadIdx; }
  static __HEDDLE_DEVICE dim3 dim_threads() { return blockDim; }
  static __HEDDLE_DEVICE dim3 group_dim() { return blockDim; }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE thread_block() : thread_group(details::Kind::Block) {}
};

class grid_group : public thread_group {
 public:
  typedef unsigned arrival_token;

  __HEDDLE_DEVICE bool is_valid() const { return true; }
  __HEDDLE_DEVICE arrival_token barrier_arrive() const { return details::arrive_in_grid(); }
  __HEDDLE_DEVICE void barrier_wait(arrival_token&& token) const { details::wait_for_grid(token); }
  __HEDDLE_DEVICE void sync() const { barrier_wait(barrier_arrive()); }

  static __HEDDLE_DEVICE unsigned long long block_rank() { return details::block_rank_in_grid(); }
  static __HEDDLE_DEVICE unsigned long long num_blocks() { return details::blocks_in_grid(); }
  static __HEDDLE_DEVICE unsigned long long thread_rank() {
    return block_rank() * details::threads_in_block() + details::rank_in_block();
  }
  static __HEDDLE_DEVICE unsigned long long num_threads() { return num_blocks() * details::threads_in_block(); }
  static __HEDDLE_DEVICE unsigned long long size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 block_index() { return blockIdx; }
  static __HEDDLE_DEVICE dim3 dim_blocks() { return gridDim; }
  static __HEDDLE_DEVICE dim3 group_dim() { return gridDim; }
  static __HEDDLE_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __HEDDLE_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }

#if __HEDDLE_ARCH_AT_LEAST(900)
  static __HEDDLE_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __HEDDLE_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  static __HEDDLE_DEVICE unsigned long long num_clusters() {
    dim3 sizes = dim_clusters();
    return 1ULL * sizes.x * (sizes.y * sizes.z);
  }
  static __HEDDLE_DEVICE unsigned long long cluster_rank() {
    dim3 sizes = dim_clusters(), index = cluster_index();
    return 1ULL * (index.z * sizes.y + index.y) * sizes.x + index.x;
  }
#endif

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE grid_group() : thread_group(details::Kind::Grid) {}
};

__HEDDLE_DEVICE thread_block this_thread_block() { return details::Access::make<thread_block>(); }
template <unsigned... sizes>
__HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<sizes...>&) {
  return this_thread_block();
}
__HEDDLE_DEVICE grid_group this_grid() { return details::Access::make<grid_group>(); }

}  // namespace cooperative_groups
