// What a generated kernel is launched with, and how its result is printed, wherever it runs.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace heddle::fuzz {

/// `in` points at the middle of the input, so that indices may be negative.
inline constexpr uint32_t kInputWords = 1 << 19;

inline uint32_t noise(uint32_t index) {
  uint32_t bits = (index + 1) * 0x9e3779b1U;
  bits = (bits ^ bits >> 15) * 0x85ebca77U;
  return bits ^ bits >> 13;
}

inline std::vector<uint32_t> input_words() {
  std::vector<uint32_t> words(kInputWords);
  for (uint32_t i = 0; i < kInputWords; ++i) words[i] = noise(i);
  return words;
}

struct Launch {
  std::array<uint32_t, 3> grid, block;
  int32_t n, m;
  uint32_t zero_words, out_words;

  /// `zero` and then `out`, which starts as noise so that a stray store shows.
  std::vector<uint32_t> initial_output() const {
    std::vector<uint32_t> words(zero_words);
    for (uint32_t i = 0; i < out_words; ++i) words.push_back(noise(~i));
    return words;
  }
};

/// The values of `kernel(in, out, zero, alias_of_out, n, m, tag, record)`. Most kernels lack the last two.
class Arguments {
 public:
  Arguments(const Launch& launch, uint64_t input, uint64_t output)
      : in_(input + sizeof(uint32_t) * kInputWords / 2),
        out_(output + sizeof(uint32_t) * launch.zero_words),
        zero_(output),
        n_(launch.n),
        m_(launch.m) {
    for (uint32_t i = 0; i < record_.size(); ++i) record_[i] = noise(i + n_);
  }

  std::array<void*, 8> pointers() { return {&in_, &out_, &zero_, &out_, &n_, &m_, record_.data(), record_.data()}; }

 private:
  alignas(16) std::array<uint32_t, 32> record_{};
  uint64_t in_, out_, zero_;
  int32_t n_, m_;
};

/// What the kernel printed comes before it.
inline void print_result(const std::vector<uint32_t>& output) {
  std::printf("\n=>");
  for (uint32_t word : output) std::printf(" %x", word);
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace heddle::fuzz
