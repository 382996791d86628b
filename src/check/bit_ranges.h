// Ranges of bits in an array of words.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace heddle::check {

/// Calls `visit(word, bits)` for each word that the range touches, with the bits of it that are in the range.
[[gnu::always_inline]] inline void for_each_word(uint64_t first, uint64_t count, auto visit) {
  for (uint64_t word = first / 64, skipped = first % 64; count > 0; ++word, skipped = 0) {
    uint64_t taken = std::min(count, 64 - skipped);
    visit(word, UINT64_MAX >> (64 - taken) << skipped);
    count -= taken;
  }
}

/// Calls `visit(first, count)` for each run of ones in a word.
inline void for_each_run(uint64_t bits, auto visit) {
  while (bits) {
    unsigned first = std::countr_zero(bits), count = std::countr_one(bits >> first);
    visit(first, count);
    bits &= ~(UINT64_MAX >> (64 - count) << first);
  }
}

}  // namespace heddle::check
