// The operations that reduce and scan take, and how each updates a cuda::atomic.
#pragma once

#include "tiles.h"

namespace cooperative_groups {

#define __HEDDLE_OPERATION(name, result, fetch)                                 \
  template <class Value>                                                        \
  struct name {                                                                 \
    __HEDDLE_DEVICE Value operator()(Value a, Value b) const { return result; } \
  };                                                                            \
  namespace details {                                                           \
  template <class Atomic, class Value, class Operand>                           \
  __HEDDLE_DEVICE Value update(Atomic& atomic, Value value, name<Operand>) {    \
    return atomic.fetch(value);                                                 \
  }                                                                             \
  }
__HEDDLE_OPERATION(plus, a + b, fetch_add)
__HEDDLE_OPERATION(less, b < a ? b : a, fetch_min)
__HEDDLE_OPERATION(greater, a < b ? b : a, fetch_max)
__HEDDLE_OPERATION(bit_and, a& b, fetch_and)
__HEDDLE_OPERATION(bit_or, a | b, fetch_or)
__HEDDLE_OPERATION(bit_xor, a ^ b, fetch_xor)
#undef __HEDDLE_OPERATION

namespace details {

template <class Atomic, class Value, class Operation>
__HEDDLE_DEVICE Value update(Atomic& atomic, Value value, Operation operation) {
  Value old = atomic.load();
  while (!atomic.compare_exchange_weak(old, operation(old, value))) continue;
  return old;
}

template <unsigned size = 32>
__HEDDLE_DEVICE thread_block_tile<size> tile_of_warp() {
  return Access::make<thread_block_tile<size, WarpTile<32>>>();
}

template <class Group, class Value, class Operation>
__HEDDLE_DEVICE Value scan(const LaneGroup<Group>& lanes, Value value, Operation& operation) {
  const Group& group = static_cast<const Group&>(lanes);
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(value, earlier);
  }
  return value;
}

}  // namespace details
}  // namespace cooperative_groups
