// Hands out pieces of address ranges, best fit first. It never touches the addresses, and does no locking.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace heddle::cpu {

constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

class RangeAllocator {
 public:
  /// If every range given and taken is a multiple of some alignment, so is every result.
  std::optional<uint64_t> take(uint64_t size) {
    auto best = by_size_.lower_bound({size, 0});
    if (best == by_size_.end()) return std::nullopt;
    auto [available, start] = *best;
    erase(by_start_.find(start));
    if (available > size) insert(start + size, available - size);
    return start;
  }

  void give(uint64_t start, uint64_t size) {
    if (auto next = by_start_.find(start + size); next != by_start_.end()) {
      size += next->second;
      erase(next);
    }
    auto after = by_start_.lower_bound(start);
    if (auto previous = after == by_start_.begin() ? by_start_.end() : std::prev(after);
        previous != by_start_.end() && previous->first + previous->second == start) {
      start = previous->first;
      size += previous->second;
      erase(previous);
    }
    insert(start, size);
  }

 private:
  void insert(uint64_t start, uint64_t size) {
    by_start_.emplace(start, size);
    by_size_.emplace(size, start);
  }

  void erase(std::map<uint64_t, uint64_t>::iterator range) {
    by_size_.erase({range->second, range->first});
    by_start_.erase(range);
  }

  std::map<uint64_t, uint64_t> by_start_;
  std::set<std::pair<uint64_t, uint64_t>> by_size_;
};

}  // namespace heddle::cpu
