// Prefix sums, and their like, over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"

#if defined(__CUDA__)
#include "../heddle/groups/operations.h"

namespace cooperative_groups {
namespace details {

// What one thread learns from a scan. The first thread's `exclusive` is a default value.
template <class Value>
struct Prefixes {
  Value inclusive, exclusive;
};

template <class Group, class Value, class Operation>
__HEDDLE_DEVICE Prefixes<Value> prefixes(const LaneGroup<Group>& lanes, Value value, Operation& operation) {
  const Group& group = static_cast<const Group&>(lanes);
  Value inclusive = details::scan(group, value, operation), before = group.shfl_up(inclusive, 1);
  return {inclusive, group.thread_rank() == 0 ? Value{} : before};
}

template <unsigned size, class Value, class Operation>
__HEDDLE_DEVICE Prefixes<Value> prefixes(const WideTile<size>& tile, Value value, Operation& operation) {
  Prefixes<Value> own = details::prefixes(tile_of_warp(), value, operation);
  Value of_each_warp = details::scan(tile_of_warp<size / 32>(), tile.gather(own.inclusive, 31), operation);
  unsigned warp = tile.thread_rank() / 32;
  if (warp == 0) return own;
  Value before = tile_of_warp().shfl(of_each_warp, warp - 1);
  return {operation(own.inclusive, before), lane() == 0 ? before : operation(own.exclusive, before)};
}

// Adds the group's total to the atomic, and scans as if the atomic's old value came first.
template <class Group, class Atomic, class Value, class Operation>
__HEDDLE_DEVICE Prefixes<Value> prefixes(const Group& group, Atomic& atomic, Value value, Operation& operation) {
  Prefixes<Value> own = details::prefixes(group, value, operation);
  Value old = value;
  if (group.thread_rank() == group.size() - 1) old = details::update(atomic, own.inclusive, operation);
  old = group.shfl(old, group.size() - 1);
  return {operation(old, own.inclusive), group.thread_rank() == 0 ? old : operation(old, own.exclusive)};
}

}  // namespace details

#define __HEDDLE_SCAN(kind)                                                                                           \
  template <class Group, class Value, class Operation = plus<details::Bare<Value>>>                                   \
  __HEDDLE_DEVICE auto kind##_scan(const Group& group, Value&& value, Operation&& operation = Operation())            \
      -> details::Bare<decltype(operation(value, value))> {                                                           \
    return details::prefixes(group, details::Bare<decltype(operation(value, value))>(value), operation).kind;         \
  }                                                                                                                   \
  template <class Group, class Atomic, class Value, class Operation = plus<details::Bare<Value>>>                     \
  __HEDDLE_DEVICE auto kind##_scan_update(const Group& group, Atomic&& atomic, Value&& value,                         \
                                          Operation&& operation = Operation())                                        \
      -> details::Bare<decltype(operation(value, value))> {                                                           \
    return details::prefixes(group, atomic, details::Bare<decltype(operation(value, value))>(value), operation).kind; \
  }
__HEDDLE_SCAN(inclusive)
__HEDDLE_SCAN(exclusive)
#undef __HEDDLE_SCAN

}  // namespace cooperative_groups
#endif
