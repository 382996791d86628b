// What the checker keeps for each byte or word of an object. Nothing is allocated until it is needed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace heddle::check {

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};
template <class T>
using Zeros = std::unique_ptr<T[], FreeMemory>;

/// Pages that are never touched take no memory. Ends the program if the system has no room.
void* allocate_zeros(size_t bytes);

/// Which bytes have been written.
class Initialization {
 public:
  Initialization(uint64_t bytes, bool is_set) : bytes_(bytes), unset_(is_set ? 0 : bytes) {}

  bool is_complete() const { return unset_ == 0; }

  uint64_t count_set(uint64_t offset, uint64_t bytes) const {
    if (!flags_) return is_complete() ? bytes : 0;
    uint64_t count = 0;
    for (const uint8_t* flag = &flags_[offset]; bytes > 0; --bytes) count += *flag++;
    return count;
  }

  void mark(uint64_t offset, uint64_t bytes, bool is_set) {
    uint64_t changed = is_set ? bytes - count_set(offset, bytes) : count_set(offset, bytes);
    if (changed == 0) return;
    std::memset(flags() + offset, is_set, bytes);
    unset_ += is_set ? -changed : changed;
  }

  void mark_all(bool is_set);
  void copy(uint64_t offset, const Initialization& source, uint64_t source_offset, uint64_t bytes);

 private:
  uint8_t* flags() { return flags_ ? flags_.get() : create_flags(); }
  uint8_t* create_flags();

  uint64_t bytes_;
  uint64_t unset_;
  Zeros<uint8_t> flags_;  ///< Null while all bytes are alike.
};

/// One access: its time, whether its warp stored one value together, its site and its thread, from high bits to low.
/// Stamps therefore compare as their times do.
using Stamp = int64_t;

inline constexpr unsigned kThreadBits = 10, kSiteBits = 18, kTimeShift = kThreadBits + kSiteBits + 1;
inline constexpr Stamp kThreadMask = (1 << kThreadBits) - 1, kStoredTogether = Stamp{1} << (kTimeShift - 1);
/// A time is a stamp with no site or thread.
inline constexpr Stamp kTick = Stamp{1} << kTimeShift;

inline unsigned thread_of(Stamp stamp) { return stamp & kThreadMask; }
inline unsigned site_of(Stamp stamp) { return stamp >> kThreadBits & ((1 << kSiteBits) - 1); }

/// The accesses to each cell of an object that a later one may race with. A cell is as large as the accesses so far
/// allow, up to 16 bytes.
///
/// Reads do not race with each other, so there may be any number. Two are kept: the first that is still concurrent,
/// and the latest by another thread. Atomic and volatile writes, the *updates*, are kept in the same way.
class AccessHistory {
 public:
  enum Row { Write, FirstRead, LastRead, FirstUpdate, LastUpdate, kRows };

  explicit AccessHistory(uint64_t bytes) : bytes_(bytes) {}

  /// Splits the cells, if need be, so that an access covers whole ones. Gives the logarithm of their size.
  unsigned fit(uint64_t offset, uint64_t bytes) {
    if ((offset | bytes) & ((1U << shift_) - 1)) split(__builtin_ctzll(offset | bytes));
    return shift_;
  }

  unsigned cell_shift() const { return shift_; }

  /// Null if the row holds nothing from `time` on.
  Stamp* row_since(Row row, Stamp time) const { return newest_[row] >= time ? rows_[row].get() : nullptr; }

  Stamp* row_to_write(Row row, Stamp now) {
    newest_[row] = now;
    if (!rows_[row]) rows_[row] = create_row(shift_);
    return rows_[row].get();
  }

 private:
  void split(unsigned shift);
  Zeros<Stamp> create_row(unsigned shift) const;

  uint64_t bytes_;
  unsigned shift_ = 4;
  std::array<Zeros<Stamp>, kRows> rows_;
  std::array<Stamp, kRows> newest_{};
};

}  // namespace heddle::check
