// Cooperative groups: the grid, the cluster, the block, its tiles and sets of lanes, as objects that can synchronise.
#pragma once
#define _COOPERATIVE_GROUPS_H_

#include "cuda_runtime.h"

#if defined(__CUDA__)
#include "heddle/groups/block_and_grid.h"
#include "heddle/groups/cluster.h"
#include "heddle/groups/partitions.h"

namespace cooperative_groups {

template <class Group>
__HEDDLE_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
__HEDDLE_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__HEDDLE_DEVICE auto group_size(const Group& group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> details::Bare<decltype(function(static_cast<Arguments&&>(arguments)...))> {
  typedef details::Bare<decltype(function(static_cast<Arguments&&>(arguments)...))> Result;
  details::Words<Result> result = {};
  if (group.thread_rank() == 0) result = details::Words<Result>::of(function(static_cast<Arguments&&>(arguments)...));
  return group.shfl(result, 0).value();
}

// Where CUDA 11 had these.
namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
#endif
