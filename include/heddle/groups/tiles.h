// The groups that can shuffle and vote: any set of a warp's lanes, and tiles of a size known at compile time.
#pragma once

#include "thread_group.h"

namespace cooperative_groups {
namespace details {

// A value as the words that a shuffle moves.
template <class Value>
struct Words {
  static_assert(std::is_trivially_copyable<Value>::value, "threads can exchange only trivially copyable types");
  enum : int { count = (sizeof(Value) + 3) / 4 };
  alignas(Value) alignas(4) unsigned word[count];

  static __HEDDLE_DEVICE Words of(const Value& value) {
    Words words = {};
    __builtin_memcpy(words.word, &value, sizeof(Value));
    return words;
  }
  __HEDDLE_DEVICE Value value() const { return *reinterpret_cast<const Value*>(word); }
};

#define __HEDDLE_SHUFFLE_WORDS(name)                                                                     \
  template <class Value>                                                                                 \
  __HEDDLE_DEVICE Value name(unsigned mask, const Value& value, unsigned lane, int width) {              \
    Words<Value> words = Words<Value>::of(value);                                                        \
    _Pragma("unroll") for (unsigned& word : words.word) word = __##name##_sync(mask, word, lane, width); \
    return words.value();                                                                                \
  }
__HEDDLE_SHUFFLE_WORDS(shfl)
__HEDDLE_SHUFFLE_WORDS(shfl_up)
__HEDDLE_SHUFFLE_WORDS(shfl_down)
__HEDDLE_SHUFFLE_WORDS(shfl_xor)
#undef __HEDDLE_SHUFFLE_WORDS

// What groups within a warp share. `Group::by_rank` turns a mask of lanes into a mask of ranks.
template <class Group>
class LaneGroup : public thread_group {
 public:
  __HEDDLE_DEVICE void sync() const { __syncwarp(extent_); }
  __HEDDLE_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  __HEDDLE_DEVICE unsigned meta_group_size() const { return meta_size_; }

  __HEDDLE_DEVICE int any(int predicate) const { return __any_sync(extent_, predicate); }
  __HEDDLE_DEVICE int all(int predicate) const { return __all_sync(extent_, predicate); }
  __HEDDLE_DEVICE unsigned ballot(int predicate) const { return ranks(__ballot_sync(extent_, predicate)); }

#if __HEDDLE_ARCH_AT_LEAST(700)
  template <class Value>
  __HEDDLE_DEVICE unsigned match_any(Value value) const {
    return ranks(__match_any_sync(extent_, value));
  }
  template <class Value>
  __HEDDLE_DEVICE unsigned match_all(Value value, int& all_equal) const {
    return ranks(__match_all_sync(extent_, value, &all_equal));
  }
#endif

 protected:
  __HEDDLE_DEVICE LaneGroup(unsigned mask, unsigned meta_rank, unsigned meta_size)
      : thread_group(Kind::Lanes, mask, meta_rank, meta_size) {}

 private:
  __HEDDLE_DEVICE unsigned ranks(unsigned lanes) const { return Group::by_rank(lanes & extent_, extent_); }
};

template <unsigned tile_size>
class WarpTile : public LaneGroup<WarpTile<tile_size>> {
 public:
  static __HEDDLE_DEVICE constexpr unsigned num_threads() { return tile_size; }
  static __HEDDLE_DEVICE constexpr unsigned size() { return tile_size; }
  static __HEDDLE_DEVICE unsigned thread_rank() { return lane() % tile_size; }

#define __HEDDLE_TILE_SHUFFLE(name, Lane)                                                  \
  template <class Value>                                                                   \
  __HEDDLE_DEVICE Bare<Value> name(Value&& value, Lane lane) const {                       \
    return details::name<Bare<Value>>(this->extent_, Bare<Value>(value), lane, tile_size); \
  }
  __HEDDLE_TILE_SHUFFLE(shfl, int)
  __HEDDLE_TILE_SHUFFLE(shfl_up, unsigned)
  __HEDDLE_TILE_SHUFFLE(shfl_down, unsigned)
  __HEDDLE_TILE_SHUFFLE(shfl_xor, unsigned)
#undef __HEDDLE_TILE_SHUFFLE

 protected:
  __HEDDLE_DEVICE WarpTile(unsigned meta_rank, unsigned meta_size)
      : LaneGroup<WarpTile>(~0U >> (32 - tile_size) << first_lane(), meta_rank, meta_size) {}

 private:
  friend class LaneGroup<WarpTile>;
  static __HEDDLE_DEVICE unsigned first_lane() { return tile_size == 32 ? 0 : lane() & ~(tile_size - 1); }
  static __HEDDLE_DEVICE unsigned by_rank(unsigned lanes, unsigned) { return lanes >> first_lane(); }
};

constexpr unsigned exchange_words = 8;
__HEDDLE_DEVICE unsigned* exchange_slot(unsigned warp) {
  __shared__ unsigned slots[32][exchange_words];
  return slots[warp];
}

// A tile of several warps, which exchange values through a slot for each in shared memory.
template <unsigned tile_size>
class WideTile : public thread_group {
 public:
  static __HEDDLE_DEVICE constexpr unsigned num_threads() { return tile_size; }
  static __HEDDLE_DEVICE constexpr unsigned size() { return tile_size; }
  static __HEDDLE_DEVICE unsigned thread_rank() { return rank_in_block() % tile_size; }
  __HEDDLE_DEVICE void sync() const { sync_wide_tile(tile_size); }
  __HEDDLE_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  __HEDDLE_DEVICE unsigned meta_group_size() const { return meta_size_; }

  // Gives lane `l` what the lane `source` of the tile's warp `l % warps` passed.
  template <class Value>
  __HEDDLE_DEVICE Value gather(const Value& value, unsigned source) const {
    static_assert(sizeof(Value) <= 4 * exchange_words, "a tile wider than a warp exchanges at most 32 bytes");
    constexpr unsigned warps = tile_size / 32;
    unsigned warp = rank_in_block() / 32;
    Words<Value> words = Words<Value>::of(value);
    if (lane() == source) __builtin_memcpy(exchange_slot(warp), words.word, sizeof words.word);
    sync();
    __builtin_memcpy(words.word, exchange_slot(warp - warp % warps + lane() % warps), sizeof words.word);
    sync();
    return words.value();
  }

  // Every thread must name the same source.
  template <class Value>
  __HEDDLE_DEVICE Bare<Value> shfl(Value&& value, unsigned source) const {
    return details::shfl(~0U, gather(Bare<Value>(value), source % 32), source / 32, 32);
  }
  __HEDDLE_DEVICE int any(int predicate) const { return __any_sync(~0U, gather(__any_sync(~0U, predicate), 0)); }
  __HEDDLE_DEVICE int all(int predicate) const { return !any(!predicate); }

 protected:
  __HEDDLE_DEVICE WideTile(unsigned meta_rank, unsigned meta_size)
      : thread_group(Kind::WideTile, tile_size, meta_rank, meta_size) {}
};

template <unsigned size>
using Tile = typename std::conditional<size <= 32, WarpTile<size>, WideTile<size>>::type;

}  // namespace details

template <unsigned tile_size, class Parent = void>
class thread_block_tile;

template <unsigned tile_size>
class thread_block_tile<tile_size, void> : public details::Tile<tile_size> {
  static_assert(tile_size >= 1 && tile_size <= 1024 && (tile_size & (tile_size - 1)) == 0,
                "the size of a tile must be a power of two, up to 1024");

 protected:
  __HEDDLE_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : details::Tile<tile_size>(meta_rank, meta_size) {}
};

template <unsigned tile_size, class Parent>
class thread_block_tile : public thread_block_tile<tile_size, void> {
 public:
  static __HEDDLE_DEVICE unsigned meta_group_rank() { return Parent::thread_rank() / tile_size; }
  static __HEDDLE_DEVICE unsigned meta_group_size() { return (Parent::num_threads() + tile_size - 1) / tile_size; }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE thread_block_tile() : thread_block_tile<tile_size, void>(meta_group_rank(), meta_group_size()) {}
};

class coalesced_group : public details::LaneGroup<coalesced_group> {
 public:
  __HEDDLE_DEVICE unsigned num_threads() const { return __popc(extent_); }
  __HEDDLE_DEVICE unsigned size() const { return num_threads(); }
  __HEDDLE_DEVICE unsigned thread_rank() const { return __popc(extent_ & details::lanes_below()); }

  template <class Value>
  __HEDDLE_DEVICE details::Bare<Value> shfl(Value&& value, unsigned rank) const {
    unsigned lane = rank == 0 ? __ffs(extent_) - 1 : extent_ == ~0U ? rank : __fns(extent_, 0, rank + 1);
    return details::shfl(extent_, details::Bare<Value>(value), lane, 32);
  }
  template <class Value>
  __HEDDLE_DEVICE details::Bare<Value> shfl_up(Value&& value, int distance) const {
    return details::shfl(extent_, details::Bare<Value>(value), neighbour(-distance - 1), 32);
  }
  template <class Value>
  __HEDDLE_DEVICE details::Bare<Value> shfl_down(Value&& value, int distance) const {
    return details::shfl(extent_, details::Bare<Value>(value), neighbour(distance + 1), 32);
  }

 private:
  friend struct details::Access;
  friend class details::LaneGroup<coalesced_group>;
  __HEDDLE_DEVICE coalesced_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
      : LaneGroup(mask, meta_rank, meta_size) {}

  // The lane of the `ordinal`th member from this one, or this one's if the group ends first.
  __HEDDLE_DEVICE unsigned neighbour(int ordinal) const {
    unsigned lane = __fns(extent_, details::lane(), ordinal);
    return lane < 32 ? lane : details::lane();
  }

  static __HEDDLE_DEVICE unsigned by_rank(unsigned lanes, unsigned members) {
    if (members == ~0U) return lanes;
    unsigned ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1) ranks |= 1U << __popc(members & (lanes - 1) & ~lanes);
    return ranks;
  }
};

}  // namespace cooperative_groups
