// Content hashes for cache keys. They guard against accidents, not attackers.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// 32 hexadecimal digits (XXH3-128).
std::string hash_bytes(std::string_view bytes);

/// A hash of several parts, in which ("ab", "c") differs from ("a", "bc").
class Hasher {
 public:
  Hasher& add(std::string_view part) {
    digests_ += hash_bytes(part);
    return *this;
  }
  std::string finish() const { return hash_bytes(digests_); }

 private:
  std::string digests_;
};

}  // namespace heddle
