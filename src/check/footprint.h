#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace heddle::check {

/// A set of an object's bytes. It is exact, since streams may well work on alternate columns of one matrix.
class Footprint {
 public:
  void add(uint64_t offset, uint64_t bytes);
  /// Gives back the memory of chunks that have become full.
  void compact();

  /// The lowest offset that is in both.
  std::optional<uint64_t> first_common(const Footprint& other) const;
  bool operator==(const Footprint& other) const { return chunks_ == other.chunks_; }

 private:
  static constexpr uint64_t kChunkBytes = 16384, kChunkWords = kChunkBytes / 64;
  /// A bit for each byte, or empty if all are in the set.
  using Chunk = std::vector<uint64_t>;

  std::map<uint64_t, Chunk> chunks_;
  uint64_t latest_index_ = UINT64_MAX;
  Chunk* latest_ = nullptr;
};

}  // namespace heddle::check
