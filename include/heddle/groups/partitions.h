// The ways to split a group.
#pragma once

#include "block_and_grid.h"
#include "tiles.h"

namespace cooperative_groups {
namespace details {

__HEDDLE_DEVICE coalesced_group lanes(unsigned mask, unsigned meta_rank, unsigned meta_size) {
  return Access::make<coalesced_group>(mask, meta_rank, meta_size);
}

// The first warp clears the barriers, while no tile is using them. A wide parent has done so already.
__HEDDLE_DEVICE void prepare_wide_tiles(const thread_block& block) {
  block.sync();
  if (rank_in_block() < 32) wide_tile_counters()[rank_in_block()] = 0;
  block.sync();
}
__HEDDLE_DEVICE void prepare_wide_tiles(const thread_group&) {}

template <unsigned size>
__HEDDLE_DEVICE constexpr unsigned capacity(const thread_block_tile<size>*) {
  return size;
}
__HEDDLE_DEVICE constexpr unsigned capacity(const thread_block*) { return 1024; }

}  // namespace details

__HEDDLE_DEVICE coalesced_group coalesced_threads() { return details::lanes(__activemask(), 0, 1); }

template <unsigned size, class Parent>
__HEDDLE_DEVICE thread_block_tile<size, Parent> tiled_partition(const Parent& parent) {
  static_assert(size <= details::capacity(static_cast<const Parent*>(nullptr)),
                "a tile cannot be larger than its parent");
  if (size > 32) details::prepare_wide_tiles(parent);
  return details::Access::make<thread_block_tile<size, Parent>>();
}

__HEDDLE_DEVICE thread_block_tile<1> this_thread() {
  return tiled_partition<1>(tiled_partition<1>(this_thread_block()));
}

// `size` is a power of two, up to 32.
__HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) __trap();
  unsigned rank = static_cast<unsigned>(parent.thread_rank()), threads = static_cast<unsigned>(parent.num_threads());
  unsigned first = rank & ~(size - 1), count = (min)(size, threads - first), mask;
  if (details::Access::is_lanes(parent)) {
    unsigned all = details::Access::mask(parent);
    mask = all & ~0U << __fns(all, 0, first + 1) & ~0U >> (31 - __fns(all, 0, first + count));
  } else {
    mask = ~0U >> (32 - count) << (details::lane() & ~(size - 1));
  }
  return details::lanes(mask, rank / size, (threads + size - 1) / size);
}

template <class Group>
__HEDDLE_DEVICE coalesced_group binary_partition(const details::LaneGroup<Group>& parent, bool predicate) {
  unsigned all = details::Access::mask(parent), chosen = __ballot_sync(all, predicate) & all;
  bool is_split = chosen != 0 && chosen != all;
  return details::lanes(predicate ? chosen : all & ~chosen, is_split && predicate, is_split ? 2 : 1);
}

template <unsigned size, class Parent>
__HEDDLE_DEVICE coalesced_group binary_partition(const thread_block_tile<size, Parent>& parent, bool predicate) {
  return binary_partition<details::WarpTile<size>>(parent, predicate);
}

#if __HEDDLE_ARCH_AT_LEAST(700)
// The parts are numbered in the order of their first lanes.
template <class Group, class Label>
__HEDDLE_DEVICE coalesced_group labeled_partition(const details::LaneGroup<Group>& parent, Label label) {
  typedef typename std::conditional<sizeof(Label) <= 4, unsigned, unsigned long long>::type Key;
  static_assert(!std::is_floating_point<Label>::value, "a label must be an integer or a pointer");
  unsigned all = details::Access::mask(parent), same = __match_any_sync(all, (Key)label);
  unsigned leaders = __ballot_sync(all, (same & details::lanes_below()) == 0) & all;
  return details::lanes(same, __popc(leaders & (same - 1) & ~same), __popc(leaders));
}
template <unsigned size, class Parent, class Label>
__HEDDLE_DEVICE coalesced_group labeled_partition(const thread_block_tile<size, Parent>& parent, Label label) {
  return labeled_partition<details::WarpTile<size>>(parent, label);
}
#endif

}  // namespace cooperative_groups
