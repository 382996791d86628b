// SIMD within a word, one part at a time.
#include "real.h"

namespace heddle::devicelib {

enum class Widening { Signed, Unsigned };

HEDDLE_INLINE int distance(int a, int b) { return a > b ? a - b : b - a; }

template <int bits, Widening widening, bool summed, class Operation>
HEDDLE_INLINE unsigned for_each_part(unsigned left, unsigned right, Operation operation) {
  constexpr int mask = (1 << bits) - 1, lowest = widening == Widening::Signed ? -(1 << (bits - 1)) : 0;
  auto widen = [](unsigned word) { return static_cast<int>((word - lowest) & mask) + lowest; };
  auto saturate = [](int part) { return at_least(at_most(part, lowest + mask), lowest); };
  unsigned result = 0;
#pragma unroll
  for (int shift = 0; shift < 32; shift += bits) {
    unsigned part = operation(widen(left >> shift), widen(right >> shift), saturate);
    result += summed ? part : (part & mask) << shift;
  }
  return result;
}

#define HEDDLE_OF_WIDTH(name, bits, widening, summed, part, second, ...)                                          \
  extern "C" unsigned name(__VA_ARGS__) {                                                                         \
    return for_each_part<bits, Widening::widening, summed>(                                                       \
        left, second, [](int a, [[maybe_unused]] int b, [[maybe_unused]] auto saturate) -> int { return part; }); \
  }
#define HEDDLE_BOTH_WIDTHS(name, ...)            \
  HEDDLE_OF_WIDTH(__v##name##2, 16, __VA_ARGS__) \
  HEDDLE_OF_WIDTH(__v##name##4, 8, __VA_ARGS__)

#define __HEDDLE_PACKED_UNARY(name, widening, part) HEDDLE_BOTH_WIDTHS(name, widening, false, part, 0, unsigned left)
#define __HEDDLE_PACKED(name, widening, part) \
  HEDDLE_BOTH_WIDTHS(name, widening, false, part, right, unsigned left, unsigned right)
#define __HEDDLE_PACKED_SUM(name, widening, part) \
  HEDDLE_BOTH_WIDTHS(name, widening, true, part, right, unsigned left, unsigned right)
#include "../../include/heddle/packed_operations.def"

}  // namespace heddle::devicelib
