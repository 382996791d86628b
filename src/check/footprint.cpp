#include "check/footprint.h"

namespace heddle::check {
namespace {

constexpr Footprint::Chunk kFullChunk = [] {
  Footprint::Chunk chunk{};
  chunk.fill(UINT64_MAX);
  return chunk;
}();

}  // namespace

uint32_t& Footprint::make_slot(uint64_t index) {
  if (slots_.empty()) first_ = index;
  if (index < first_) {
    uint64_t added = std::min<uint64_t>(first_, first_ - index + slots_.size());  // A walk backwards stays linear.
    slots_.insert(slots_.begin(), added, kEmpty);
    first_ -= added;
  }
  if (index >= end_chunk()) slots_.resize(index - first_ + 1, kEmpty);
  return slots_[index - first_];
}

void Footprint::add_anywhere(uint64_t first, uint64_t count) {
  for (uint64_t taken = 0; count > 0; first += taken, count -= taken) {
    taken = std::min(count, kChunkBits - first % kChunkBits);
    uint32_t& slot = make_slot(first / kChunkBits);
    if (taken == kChunkBits) slot = kFull;
    if (slot == kEmpty) {
      slot = kFirstSlot + chunks_.size();
      chunks_.emplace_back();
    }
    if (slot != kFull) add(first, taken);
  }
}

void Footprint::add(const Footprint& other) {
  other.for_each_run([&](uint64_t first, uint64_t count) { add(first, count); });
}

void Footprint::compact() {
  std::vector<Chunk> partial;
  for (uint32_t& slot : slots_) {
    if (slot < kFirstSlot) continue;
    const Chunk& chunk = chunks_[slot - kFirstSlot];
    slot = chunk == kFullChunk ? kFull : kFirstSlot + partial.size();
    if (slot != kFull) partial.push_back(chunk);
  }
  chunks_ = std::move(partial);
}

const Footprint::Chunk* Footprint::chunk(uint64_t index) const {
  uint32_t slot = slot_of(index);
  return slot == kEmpty ? nullptr : slot == kFull ? &kFullChunk : &chunks_[slot - kFirstSlot];
}

std::optional<uint64_t> Footprint::first_common(const Footprint& other) const {
  for (uint64_t index = std::max(first_, other.first_); index < std::min(end_chunk(), other.end_chunk()); ++index) {
    const Chunk *own = chunk(index), *others = other.chunk(index);
    for (uint64_t word = 0; own && others && word < own->size(); ++word)
      if (uint64_t common = (*own)[word] & (*others)[word])
        return index * kChunkBits + word * 64 + std::countr_zero(common);
  }
  return std::nullopt;
}

bool Footprint::operator==(const Footprint& other) const {
  for (uint64_t index = std::min(first_, other.first_); index < std::max(end_chunk(), other.end_chunk()); ++index) {
    const Chunk *own = chunk(index), *others = other.chunk(index);
    if (own != others && (!own || !others || *own != *others)) return false;
  }
  return true;
}

void Footprint::for_each_run(const std::function<void(uint64_t, uint64_t)>& visit) const {
  uint64_t start = 0, end = 0;
  for (uint64_t index = first_; index < end_chunk(); ++index) {
    const Chunk* bits = chunk(index);
    for (uint64_t word = 0; bits && word < bits->size(); ++word) {
      check::for_each_run((*bits)[word], [&](uint64_t first, uint64_t count) {
        first += index * kChunkBits + word * 64;
        if (first != end && start != end) visit(start, end - start);
        if (first != end) start = first;
        end = first + count;
      });
    }
  }
  if (start != end) visit(start, end - start);
}

}  // namespace heddle::check
