#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "check/bit_ranges.h"

namespace heddle::check {

/// A set of an object's bytes or cells. It is exact, since streams may well work on alternate columns of one matrix.
class Footprint {
 public:
  static constexpr uint64_t kChunkBits = 4096;
  using Chunk = std::array<uint64_t, kChunkBits / 64>;

  /// False only if all the chunks that it touches had members before.
  [[gnu::always_inline]] bool add(uint64_t first, uint64_t count) {
    uint32_t slot = slot_of(first / kChunkBits);
    if (slot < kFirstSlot || first % kChunkBits + count > kChunkBits) return add_anywhere(first, count), true;
    Chunk& chunk = chunks_[slot - kFirstSlot];
    for_each_word(first % kChunkBits, count, [&](uint64_t word, uint64_t bits) { chunk[word] |= bits; });
    return false;
  }
  void add(const Footprint& other);
  /// Gives back the memory of chunks that have become full.
  void compact();

  [[gnu::always_inline]] bool has_any(uint64_t first, uint64_t count) const {
    if (slots_.empty()) return false;
    uint64_t found = 0;
    for_each_word(first, count, [&](uint64_t word, uint64_t bits) {
      uint32_t slot = slot_of(word / (kChunkBits / 64));
      found |= slot == kEmpty ? 0 : slot == kFull ? bits : chunks_[slot - kFirstSlot][word % (kChunkBits / 64)] & bits;
    });
    return found;
  }
  /// The lowest member of both.
  std::optional<uint64_t> first_common(const Footprint& other) const;
  /// Requires that both are compact.
  bool operator==(const Footprint& other) const;
  void for_each_run(const std::function<void(uint64_t first, uint64_t count)>& visit) const;

  /// Null for one with no members.
  const Chunk* chunk(uint64_t index) const;
  /// No chunk outside these has any.
  uint64_t first_chunk() const { return first_; }
  uint64_t end_chunk() const { return first_ + slots_.size(); }

 private:
  static constexpr uint32_t kEmpty = 0, kFull = 1, kFirstSlot = 2;

  uint32_t slot_of(uint64_t index) const { return index - first_ < slots_.size() ? slots_[index - first_] : kEmpty; }
  uint32_t& make_slot(uint64_t index);
  void add_anywhere(uint64_t first, uint64_t count);

  uint64_t first_ = 0;
  std::vector<uint32_t> slots_;  ///< For each chunk from `first_` on.
  std::vector<Chunk> chunks_;
};

}  // namespace heddle::check
