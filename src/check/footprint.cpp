#include "check/footprint.h"

#include <algorithm>
#include <bit>

namespace heddle::check {

void Footprint::add(uint64_t offset, uint64_t bytes) {
  for (uint64_t end = offset + bytes; offset < end;) {
    uint64_t index = offset / kChunkBytes, stop = std::min(end, (index + 1) * kChunkBytes);
    bool is_whole = stop - offset == kChunkBytes;
    if (index != latest_index_) {
      latest_ = &chunks_.try_emplace(index, is_whole ? 0 : kChunkWords).first->second;
      latest_index_ = index;
    }
    if (is_whole) *latest_ = Chunk();
    while (!latest_->empty() && offset < stop) {
      uint64_t count = std::min(stop - offset, 64 - offset % 64);
      (*latest_)[offset % kChunkBytes / 64] |= UINT64_MAX >> (64 - count) << offset % 64;
      offset += count;
    }
    offset = stop;
  }
}

void Footprint::compact() {
  for (auto& [index, chunk] : chunks_)
    if (std::ranges::all_of(chunk, [](uint64_t word) { return word == UINT64_MAX; })) chunk = Chunk();
}

std::optional<uint64_t> Footprint::first_common(const Footprint& other) const {
  if (other.chunks_.size() < chunks_.size()) return other.first_common(*this);
  auto bits = [](const Chunk& chunk, uint64_t word) { return chunk.empty() ? UINT64_MAX : chunk[word]; };
  for (const auto& [index, chunk] : chunks_) {
    auto match = other.chunks_.find(index);
    for (uint64_t word = 0; match != other.chunks_.end() && word < kChunkWords; ++word) {
      if (uint64_t common = bits(chunk, word) & bits(match->second, word))
        return index * kChunkBytes + word * 64 + std::countr_zero(common);
    }
  }
  return std::nullopt;
}

}  // namespace heddle::check
