#include "check/unset_on_host.h"

#include "abi/check_abi.h"

namespace heddle::check {

void UnsetOnHost::forget(uint64_t address, uint64_t end) {
  auto first = arrivals_.lower_bound(address);
  if (first != arrivals_.begin()) std::prev(first)->second.end = std::min(std::prev(first)->second.end, address);
  arrivals_.erase(first, arrivals_.lower_bound(end));
}

void UnsetOnHost::receive(uint64_t address, Object& source, uint64_t offset, uint64_t bytes, const Place& copied_at) {
  constexpr size_t kMostPieces = 1 << 16;  // An array of padded structs has one for each element.
  forget(address, address + bytes);
  Arrival* latest = nullptr;
  source.initialization.for_each_unset(offset, bytes, [&](uint64_t first, uint64_t count) {
    uint64_t start = address + (first - offset);
    auto* piece = reinterpret_cast<uint8_t*>(start);
    bool goes_on = latest && latest->end == start;
    // Fresh device memory is zero, so anything else has been written in a way that the checker does not see.
    if ((!goes_on && arrivals_.size() >= kMostPieces) || std::ranges::any_of(piece, piece + count, std::identity()))
      return;
    for (uint64_t i = 0; i < count; ++i) piece[i] = abi::kUnsetWord >> 8 * ((start + i) % 4);
    if (!goes_on) latest = &(arrivals_[start] = {0, copied_at, source.shared_from_this(), first});
    latest->end = start + count;
  });
  has_any_ = !arrivals_.empty();
}

const std::pair<const uint64_t, UnsetOnHost::Arrival>* UnsetOnHost::holding(uint64_t address, uint64_t bytes) const {
  auto next = arrivals_.upper_bound(address);
  return next != arrivals_.begin() && address + bytes <= std::prev(next)->second.end ? &*std::prev(next) : nullptr;
}

}  // namespace heddle::check
