// A cache of 128-byte lines with four sectors each, fully associative, that drops about the least recently used.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace heddle::profile {

inline constexpr unsigned kLineBytes = 128;

/// `State` is what the user keeps of a line.
template <class State>
class Cache {
 public:
  explicit Cache(double lines) : capacity_(lines) {}

  /// If the line was pushed out since its last use, `evict` gets the old state, and the result is a new one.
  State& use(uint64_t line, auto evict) {
    auto [entry, is_new] = lines_.try_emplace(line);
    Line& own = entry->second;
    bool was_lost = !is_new && !holds(own);
    if (was_lost) evict(own.state), own.state = {};
    // A line that moves up from the older half ages the others, as a new one does.
    if (is_new || double(arrivals_ - own.used) >= capacity_ / 2) own.used = ++arrivals_;
    return own.state;
  }
  State& use(uint64_t line) {
    return use(line, [](const State&) {});
  }

  /// Calls `visit(state, age)` for the latest state of each line that was ever used. One of age 1 or more is lost.
  void for_each(auto visit) const {
    for (const auto& [line, own] : lines_) visit(own.state, double(arrivals_ - own.used) / capacity_);
  }

 private:
  struct Line {
    uint64_t used = 0;
    State state{};
  };

  bool holds(const Line& line) const { return double(arrivals_ - line.used) < capacity_; }

  double capacity_;
  uint64_t arrivals_ = 0;
  std::unordered_map<uint64_t, Line> lines_;
};

}  // namespace heddle::profile
