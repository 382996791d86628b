// Copies that a group's threads share. Each thread's part is done when it returns, so waiting is synchronising.
#pragma once

#include "../cooperative_groups.h"

#if defined(__CUDA__)
namespace cooperative_groups {
namespace details {

template <class Unit, class Group>
__HEDDLE_DEVICE void copy_units(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size()) {
    static_cast<Unit*>(to)[i] = static_cast<const Unit*>(from)[i];
  }
}

}  // namespace details

// `size` is a count of bytes, or a cuda::aligned_size_t.
template <class Group, class Element, class Size>
__HEDDLE_DEVICE void memcpy_async(const Group& group, Element* to, const Element* from, const Size& size) {
  size_t bytes = static_cast<size_t>(size);
  size_t all_bits = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from) | bytes;
  if (all_bits % sizeof(uint4) == 0) return details::copy_units<uint4>(group, to, from, bytes);
  if (all_bits % sizeof(unsigned) == 0) return details::copy_units<unsigned>(group, to, from, bytes);
  details::copy_units<char>(group, to, from, bytes);
}

// Copies as many elements as the smaller side has.
template <class Group, class Element, class ToCount, class FromCount>
__HEDDLE_DEVICE void memcpy_async(const Group& group, Element* to, const ToCount& to_count, const Element* from,
                                  const FromCount& from_count) {
  size_t count = (min)(static_cast<size_t>(to_count), static_cast<size_t>(from_count));
  cooperative_groups::memcpy_async(group, to, from, count * sizeof(Element));
}

template <class Group>
__HEDDLE_DEVICE void wait(const Group& group) {
  group.sync();
}

template <unsigned stages_left, class Group>
__HEDDLE_DEVICE void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
#endif
