// Reductions over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "../cooperative_groups.h"

#if defined(__CUDA__)
#include "../heddle/groups/operations.h"

namespace cooperative_groups {
namespace details {

template <unsigned size, class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const WarpTile<size>& tile, Value value, Operation& operation) {
#pragma unroll
  for (unsigned distance = size / 2; distance > 0; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

template <class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const coalesced_group& group, Value value, Operation& operation) {
  if (group.size() == 32) return details::reduce(tile_of_warp(), value, operation);
  return group.shfl(details::scan(group, value, operation), group.size() - 1);
}

template <unsigned size, class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const WideTile<size>& tile, Value value, Operation& operation) {
  Value of_each_warp = tile.gather(details::reduce(tile_of_warp(), value, operation), 0);
  return details::reduce(tile_of_warp<size / 32>(), of_each_warp, operation);
}

}  // namespace details

template <class Group, class Value, class Operation>
__HEDDLE_DEVICE auto reduce(const Group& group, Value&& value, Operation&& operation)
    -> details::Bare<decltype(operation(value, value))> {
  return details::reduce(group, details::Bare<decltype(operation(value, value))>(value), operation);
}

template <class Group, class Atomic, class Value, class Operation>
__HEDDLE_DEVICE void reduce_update_async(const Group& group, Atomic&& atomic, Value&& value, Operation&& operation) {
  auto result = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) details::update(atomic, result, operation);
}

namespace details {
template <class Atomic, class Value>
__HEDDLE_DEVICE void store(Atomic& atomic, Value value) {
  atomic.store(value);
}
template <class Target, class Value>
__HEDDLE_DEVICE void store(Target* target, Value value) {
  *target = value;
}
}  // namespace details

// The target is an atomic or a pointer.
template <class Group, class Target, class Value, class Operation>
__HEDDLE_DEVICE void reduce_store_async(const Group& group, Target&& target, Value&& value, Operation&& operation) {
  auto result = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) details::store(target, result);
}

}  // namespace cooperative_groups
#endif
