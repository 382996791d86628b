#pragma once

#include "thread_group.h"

#if __HEDDLE_ARCH_AT_LEAST(900)
// Programs test this before they name a cluster.
#define _CG_HAS_CLUSTER_GROUP

namespace cooperative_groups {

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  static __HEDDLE_DEVICE void sync() { details::sync_cluster(); }
  static __HEDDLE_DEVICE arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token(); }
  static __HEDDLE_DEVICE void barrier_wait() { __cluster_barrier_wait(); }
  static __HEDDLE_DEVICE void barrier_wait(arrival_token&&) { barrier_wait(); }

  static __HEDDLE_DEVICE unsigned block_rank() { return details::block_rank_in_cluster(); }
  static __HEDDLE_DEVICE unsigned num_blocks() { return details::blocks_in_cluster(); }
  static __HEDDLE_DEVICE unsigned thread_rank() {
    return block_rank() * details::threads_in_block() + details::rank_in_block();
  }
  static __HEDDLE_DEVICE unsigned num_threads() { return num_blocks() * details::threads_in_block(); }
  static __HEDDLE_DEVICE unsigned size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __HEDDLE_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  static __HEDDLE_DEVICE dim3 dim_threads() {
    dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  static __HEDDLE_DEVICE dim3 thread_index() {
    dim3 block = block_index();
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
  }

  static __HEDDLE_DEVICE unsigned query_shared_rank(const void* address) {
    return __cluster_query_shared_rank(address);
  }
  template <class Type>
  static __HEDDLE_DEVICE Type* map_shared_rank(Type* address, int rank) {
    return static_cast<Type*>(
        __cluster_map_shared_rank(const_cast<const void*>(static_cast<const volatile void*>(address)), rank));
  }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE cluster_group() : thread_group(details::Kind::Cluster) {}
};

__HEDDLE_DEVICE cluster_group this_cluster() { return details::Access::make<cluster_group>(); }

}  // namespace cooperative_groups
#endif
