#include "check/shadow.h"

#include <cstdio>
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

uint8_t* Initialization::create_flags() {
  flags_.reset(static_cast<uint8_t*>(allocate_zeros(bytes_)));
  if (is_complete()) std::memset(flags_.get(), 1, bytes_);
  return flags_.get();
}

void Initialization::mark_all(bool is_set) {
  constexpr uint64_t kWorthKeeping = 256 << 10;  // Shared memory starts afresh in each block.
  unset_ = is_set ? 0 : bytes_;
  if (bytes_ > kWorthKeeping) flags_.reset();
  if (flags_) std::memset(flags_.get(), is_set, bytes_);
}

void Initialization::copy(uint64_t offset, const Initialization& source, uint64_t source_offset, uint64_t bytes) {
  uint64_t set = source.count_set(source_offset, bytes);
  if (set == 0 || set == bytes) return bytes == bytes_ ? mark_all(set != 0) : mark(offset, bytes, set != 0);
  uint8_t* to = flags() + offset;
  unset_ += count_set(offset, bytes) - set;
  std::memmove(to, &source.flags_[source_offset], bytes);
}

Zeros<Stamp> AccessHistory::create_row(unsigned shift) const {
  return Zeros<Stamp>(static_cast<Stamp*>(allocate_zeros(((bytes_ >> shift) + 1) * sizeof(Stamp))));
}

void AccessHistory::split(unsigned shift) {
  for (Zeros<Stamp>& row : rows_) {
    if (!row) continue;
    Zeros<Stamp> finer = create_row(shift);
    for (uint64_t cell = 0; cell <= bytes_ >> shift; ++cell)
      if (Stamp stamp = row[cell >> (shift_ - shift)]) finer[cell] = stamp;
    row = std::move(finer);
  }
  shift_ = shift;
}

}  // namespace heddle::check
