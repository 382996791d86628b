#include "check/shadow.h"

#include <cstdio>
#include <mutex>
#include <vector>

#include "os/memory.h"

namespace heddle::check {

void* allocate_zeros(size_t bytes) {
  constexpr uintptr_t kHugePage = 2 << 20;
  if (void* memory = std::calloc(bytes + 1, 1)) {
    uintptr_t skipped = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
    if (bytes >= 2 * kHugePage)
      os::prefer_huge_pages(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, true);
    return memory;
  }
  std::fprintf(stderr, "heddle check: error: no memory is left for %zu bytes of records; try a smaller input\n", bytes);
  std::_Exit(2);
}

uint64_t* Initialization::create_bits() {
  bits_.reset(static_cast<uint64_t*>(allocate_zeros(bytes_ / 8 + 8)));
  if (is_complete()) std::memset(bits_.get(), 0xff, bytes_ / 8 + 8);
  return bits_.get();
}

void Initialization::mark_all(bool is_set) {
  constexpr uint64_t kWorthKeeping = 256 << 10;  // Shared memory starts afresh in each block.
  unset_ = is_set ? 0 : bytes_;
  if (bytes_ > kWorthKeeping) bits_.reset();
  if (bits_) std::memset(bits_.get(), is_set ? 0xff : 0, bytes_ / 8 + 8);
}

void Initialization::for_each_unset(uint64_t offset, uint64_t bytes,
                                    const std::function<void(uint64_t, uint64_t)>& visit) const {
  if (is_complete()) return;
  if (!bits_) return visit(offset, bytes);
  for_each_word(offset, bytes, [&](uint64_t word, uint64_t bits) {
    for_each_run(~bits_[word] & bits, [&](uint64_t first, uint64_t count) { visit(word * 64 + first, count); });
  });
}

void Initialization::copy(uint64_t offset, const Initialization& source, uint64_t source_offset, uint64_t bytes) {
  uint64_t set = source.count_set(source_offset, bytes);
  if (set == 0 || set == bytes) return bytes == bytes_ ? mark_all(set != 0) : mark(offset, bytes, set != 0);
  std::vector<std::pair<uint64_t, uint64_t>> pieces;  // The two ranges may overlap.
  source.for_each_unset(source_offset, bytes,
                        [&](uint64_t first, uint64_t count) { pieces.emplace_back(first, count); });
  mark(offset, bytes, true);
  for (auto [first, count] : pieces) mark(first - source_offset + offset, count, false);
}

void AccessHistory::forget() {
  for (unsigned row = 0; rows_ >> row; ++row) {
    std::free(std::exchange(cells_[row], nullptr));
    horizons_[row] = 0;
  }
  rows_ = 0;
}

Stamp* AccessHistory::create_row(unsigned shift) const {
  return static_cast<Stamp*>(allocate_zeros(((bytes_ >> shift) + 1) * sizeof(Stamp)));
}

void AccessHistory::open(unsigned row, Stamp horizon) {
  if (!(rows() >> row & 1)) {
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    if (!cells_[row]) cells_[row] = create_row(shift_);
    rows_ |= uint64_t{1} << row;
  }
  horizons_[row].store(horizon, std::memory_order_release);
}

void AccessHistory::fit(uint64_t offset, uint64_t bytes) {
  if (fits(offset, bytes)) return;
  unsigned shift = std::countr_zero(offset | bytes);
  for (Stamp*& row : cells_) {
    if (!row) continue;
    Stamp* finer = create_row(shift);
    for (uint64_t cell = 0; cell <= bytes_ >> shift; ++cell)
      if (Stamp stamp = row[cell >> (shift_ - shift)]) finer[cell] = stamp;
    std::free(std::exchange(row, finer));
  }
  shift_ = shift;
}

}  // namespace heddle::check
