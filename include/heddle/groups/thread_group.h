// The type that any group converts to, and how each kind of group synchronises.
#pragma once

#include "../device.h"

namespace cooperative_groups {
namespace details {

template <class Type>
using Bare = typename std::decay<Type>::type;

__HEDDLE_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__HEDDLE_DEVICE unsigned lanes_below() { return __nvvm_read_ptx_sreg_lanemask_lt(); }
__HEDDLE_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__HEDDLE_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__HEDDLE_DEVICE unsigned long long blocks_in_grid() { return 1ULL * gridDim.x * (gridDim.y * gridDim.z); }
__HEDDLE_DEVICE unsigned long long block_rank_in_grid() {
  return 1ULL * (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// A barrier in one word of memory that starts at zero and needs no reset. The arrivals of one round add up to the
// top bit, which therefore flips when the last one comes.
struct CounterBarrier {
  unsigned* counter;

  __HEDDLE_DEVICE unsigned arrive(bool is_first, unsigned parties) const {
    return atomicAdd(counter, is_first ? 0x80000000U - (parties - 1) : 1);
  }
  __HEDDLE_DEVICE void wait(unsigned at_arrival) const {
    while (((*static_cast<volatile unsigned*>(counter) ^ at_arrival) >> 31) == 0) continue;
  }
};

// Grids that run at the same time have different numbers, and so different counters.
__HEDDLE_DEVICE CounterBarrier grid_barrier() {
  constexpr unsigned count = 256;
  static unsigned counters[count];
  return {&counters[static_cast<unsigned>(__nvvm_read_ptx_sreg_gridid()) % count]};
}

__HEDDLE_DEVICE unsigned arrive_in_grid() {
  __syncthreads();
  if (rank_in_block() != 0) return 0;
  __threadfence();
  return grid_barrier().arrive(block_rank_in_grid() == 0, static_cast<unsigned>(blocks_in_grid()));
}

__HEDDLE_DEVICE void wait_for_grid(unsigned at_arrival) {
  if (rank_in_block() == 0) {
    grid_barrier().wait(at_arrival);
    __threadfence();
  }
  __syncthreads();
}

// The barriers of tiles wider than a warp, numbered like a binary heap: 1 is the tile of 1024, 16 to 31 those of 64.
__HEDDLE_DEVICE unsigned* wide_tile_counters() {
  __shared__ unsigned counters[32];
  return counters;
}

__HEDDLE_DEVICE void sync_wide_tile(unsigned size) {
  CounterBarrier barrier = {wide_tile_counters() + (1024 + rank_in_block()) / size};
  __syncwarp();
  if (lane() == 0) {
    __threadfence_block();
    barrier.wait(barrier.arrive(rank_in_block() % size == 0, size / 32));
    __threadfence_block();
  }
  __syncwarp();
}

#if __HEDDLE_ARCH_AT_LEAST(900)
__HEDDLE_DEVICE unsigned blocks_in_cluster() { return __clusterSizeInBlocks(); }
__HEDDLE_DEVICE unsigned block_rank_in_cluster() { return __clusterRelativeBlockRank(); }
__HEDDLE_DEVICE void sync_cluster() { __cluster_barrier_arrive(), __cluster_barrier_wait(); }
#else
// No group is a cluster here.
__HEDDLE_DEVICE unsigned blocks_in_cluster() { __builtin_unreachable(); }
__HEDDLE_DEVICE unsigned block_rank_in_cluster() { __builtin_unreachable(); }
__HEDDLE_DEVICE void sync_cluster() { __builtin_unreachable(); }
#endif

enum class Kind { Lanes, WideTile, Block, Grid, Cluster };
struct Access;

}  // namespace details

class thread_group {
 public:
  __HEDDLE_DEVICE unsigned long long num_threads() const {
    if (kind_ == details::Kind::Lanes) return __popc(extent_);
    if (kind_ == details::Kind::WideTile) return extent_;
    if (kind_ == details::Kind::Cluster) return details::blocks_in_cluster() * details::threads_in_block();
    return details::threads_in_block() * (kind_ == details::Kind::Grid ? details::blocks_in_grid() : 1);
  }
  __HEDDLE_DEVICE unsigned long long size() const { return num_threads(); }

  __HEDDLE_DEVICE unsigned long long thread_rank() const {
    if (kind_ == details::Kind::Lanes) return __popc(extent_ & details::lanes_below());
    if (kind_ == details::Kind::WideTile) return details::rank_in_block() & (extent_ - 1);
    if (kind_ == details::Kind::Block) return details::rank_in_block();
    if (kind_ == details::Kind::Cluster)
      return details::block_rank_in_cluster() * details::threads_in_block() + details::rank_in_block();
    return details::block_rank_in_grid() * details::threads_in_block() + details::rank_in_block();
  }

  __HEDDLE_DEVICE void sync() const {
    switch (kind_) {
      case details::Kind::Lanes: return __syncwarp(extent_);
      case details::Kind::WideTile: return details::sync_wide_tile(extent_);
      case details::Kind::Block: return __syncthreads();
      case details::Kind::Cluster: return details::sync_cluster();
      case details::Kind::Grid: return details::wait_for_grid(details::arrive_in_grid());
    }
  }

 protected:
  friend struct details::Access;
  __HEDDLE_DEVICE explicit thread_group(details::Kind kind, unsigned extent = 0, unsigned meta_rank = 0,
                                        unsigned meta_size = 1)
      : kind_(kind), extent_(extent), meta_rank_(meta_rank), meta_size_(meta_size) {}

  details::Kind kind_;
  unsigned extent_;                 // The mask of the lanes, or the size of a wide tile.
  unsigned meta_rank_, meta_size_;  // Among the groups that the parent was split into.
};

namespace details {
// How the functions of this library make groups and look inside them.
struct Access {
  template <class Group, class... Arguments>
  static __HEDDLE_DEVICE Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  static __HEDDLE_DEVICE bool is_lanes(const thread_group& group) { return group.kind_ == Kind::Lanes; }
  static __HEDDLE_DEVICE unsigned mask(const thread_group& group) { return group.extent_; }
};
}  // namespace details

}  // namespace cooperative_groups
