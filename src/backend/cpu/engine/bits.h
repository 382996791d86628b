#pragma once

#include <cstdint>

namespace heddle::cpu {

/// A set of lanes, warps or blocks, to loop over from the lowest.
class Bits {
 public:
  explicit Bits(uint32_t bits) : bits_(bits) {}
  static uint32_t first(uint32_t count) { return count >= 32 ? ~0U : (1U << count) - 1; }

  Bits begin() const { return *this; }
  static Bits end() { return Bits(0); }
  bool operator!=(Bits other) const { return bits_ != other.bits_; }
  unsigned operator*() const { return __builtin_ctz(bits_); }
  void operator++() { bits_ &= bits_ - 1; }

 private:
  uint32_t bits_;
};

}  // namespace heddle::cpu
