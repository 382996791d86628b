// A cache of 128-byte lines with four sectors each, fully associative, that drops about the least recently used.
#pragma once

#include <cstdint>
#include <vector>

namespace heddle::profile {

inline constexpr unsigned kLineBytes = 128;

/// `State` is what the user keeps of a line.
template <class State>
class Cache {
 public:
  explicit Cache(double lines) : capacity_(lines) {}

  /// If the line was pushed out since its last use, `evict` gets the old state, and the result is a new one.
  State& use(uint64_t line, auto evict) {
    if (2 * lines_.size() >= slots_.size()) grow();
    uint32_t& slot = slot_of(line);
    bool is_new = slot == 0;
    if (is_new) lines_.push_back({line}), slot = uint32_t(lines_.size());
    Line& own = lines_[slot - 1];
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
    for (const Line& own : lines_) visit(own.state, double(arrivals_ - own.used) / capacity_);
  }

 private:
  struct Line {
    uint64_t number;
    uint64_t used = 0;
    State state{};
  };

  bool holds(const Line& line) const { return double(arrivals_ - line.used) < capacity_; }

  uint32_t& slot_of(uint64_t number) {
    for (size_t at = number * 0x9e3779b97f4a7c15 >> 32;; ++at)
      if (uint32_t& slot = slots_[at & (slots_.size() - 1)]; slot == 0 || lines_[slot - 1].number == number)
        return slot;
  }

  void grow() {
    slots_.assign(slots_.empty() ? 64 : 4 * slots_.size(), 0);
    for (size_t place = 0; place < lines_.size(); ++place) slot_of(lines_[place].number) = uint32_t(place + 1);
  }

  double capacity_;
  uint64_t arrivals_ = 0;
  std::vector<Line> lines_;
  std::vector<uint32_t> slots_;  ///< An open hash table of places in `lines_`, from 1. Every launch waits for it.
};

}  // namespace heddle::profile
