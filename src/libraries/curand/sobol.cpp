// The direction vectors of Sobol's sequence, from Joe and Kuo's initial numbers, which scripts/fetch-headers gets.
#include <curand.h>

#include <array>
#include <bit>
#include <cstdio>
#include <random>
#include <vector>

namespace {

/// For each dimension, a primitive polynomial and then as many odd numbers as its degree.
constexpr unsigned kNumbers[] = {
#ifdef HEDDLE_HAS_SOBOL
#include <sobol/numbers.inc>
#endif
    0};

template <class Word>
struct Tables {
  static constexpr int kBits = 8 * sizeof(Word);
  using Vectors = std::array<Word, kBits>;

  explicit Tables(bool is_scrambled) {
    std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): the scrambling must be the same in every run.
    for (const unsigned* row = kNumbers; *row; row += std::bit_width(*row)) {
      vectors.push_back(directions(*row, row + 1));
      if (is_scrambled) scramble(vectors.back(), random);
    }
  }

  /// Bratley and Fox's recurrence. The first dimension has no numbers, and is van der Corput's sequence.
  static Vectors directions(unsigned polynomial, const unsigned* initial) {
    Vectors v;
    int degree = int(std::bit_width(polynomial)) - 1;
    for (int i = 0; i < kBits; ++i) {
      v[i] = i < degree || !degree ? Word(degree ? initial[i] : 1) << (kBits - 1 - i) : v[i - degree] >> degree;
      for (int back = 1; i >= degree && back <= degree; ++back)
        if (polynomial >> (degree - back) & 1) v[i] ^= v[i - back];
    }
    return v;
  }

  /// Matousek's linear scrambling: each digit is added to some of the less significant ones, and all are then shifted.
  void scramble(Vectors& v, std::mt19937_64& random) {
    Vectors scrambled{};
    for (int bit = 0; bit < kBits; ++bit) {
      Word digit = Word(1) << bit, column = digit | (Word(random()) & (digit - 1));
      for (int i = 0; i < kBits; ++i) scrambled[i] ^= column * (v[i] >> bit & 1);
    }
    v = scrambled;
    shifts.push_back(Word(random()));
  }

  std::vector<Vectors> vectors;
  std::vector<Word> shifts;
};

template <class Word, bool IsScrambled>
Tables<Word>& tables() {
  static auto* made = new Tables<Word>(IsScrambled);
  return *made;
}

template <class Pointer, class Elements>
curandStatus_t give(Pointer* out, Elements& elements) {
  *out = reinterpret_cast<Pointer>(elements.data());
  if (!elements.empty()) return CURAND_STATUS_SUCCESS;
  std::fputs(
      "heddle: this Heddle was built without Sobol's direction numbers; run scripts/fetch-headers, and build it "
      "again\n",
      stderr);
  return CURAND_STATUS_TYPE_ERROR;
}

template <class Word, class Pointer>
curandStatus_t give_vectors(Pointer* out, int set) {
  if (set != 0 && set != 1) return CURAND_STATUS_OUT_OF_RANGE;
  return give(out, (set ? tables<Word, true>() : tables<Word, false>()).vectors);
}

}  // namespace

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors, curandDirectionVectorSet_t set) {
  return give_vectors<unsigned>(vectors, set - CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}
curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors, curandDirectionVectorSet_t set) {
  return give_vectors<unsigned long long>(vectors, set - CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}
curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return give(constants, tables<unsigned, true>().shifts);
}
curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return give(constants, tables<unsigned long long, true>().shifts);
}
