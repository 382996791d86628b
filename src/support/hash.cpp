#include "support/hash.h"

#define XXH_INLINE_ALL  // Users' programs then need no further library.
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

namespace heddle {

std::string hash_bytes(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return digits;
}

}  // namespace heddle
