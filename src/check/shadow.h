// What the checker keeps for each byte or word of an object. Nothing is allocated until it is needed.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>

#include "check/bit_ranges.h"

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

  [[gnu::always_inline]] uint64_t count_set(uint64_t offset, uint64_t bytes) const {
    if (!bits_) return is_complete() ? bytes : 0;
    uint64_t count = 0;
    for_each_word(offset, bytes, [&](uint64_t word, uint64_t bits) { count += std::popcount(bits_[word] & bits); });
    return count;
  }

  /// For some of a warp's addresses, in an object at `start`. It may say no in doubt.
  [[gnu::always_inline]] bool are_all_set(const uint64_t* addresses, uint64_t start, uint32_t lanes,
                                          uint64_t bytes) const {
    if (!bits_ || bytes > 32) return false;
    const auto* bits = reinterpret_cast<const std::byte*>(bits_.get());
    uint64_t all = UINT64_MAX;
    for (; lanes; lanes &= lanes - 1) {
      uint64_t offset = addresses[std::countr_zero(lanes)] - start, word = 0;
      std::memcpy(&word, bits + offset / 8, sizeof word);
      all &= word >> offset % 8;
    }
    return uint64_t(std::countr_one(all)) >= bytes;
  }

  [[gnu::always_inline]] void mark(uint64_t offset, uint64_t bytes, bool is_set) {
    if (unset_ == (is_set ? 0 : bytes_)) return;
    uint64_t *words = bits_ ? bits_.get() : create_bits(), changed = 0;
    for_each_word(offset, bytes, [&](uint64_t word, uint64_t bits) {
      bits &= is_set ? ~words[word] : words[word];
      words[word] ^= bits;
      changed += std::popcount(bits);
    });
    unset_ += is_set ? -changed : changed;
  }

  void mark_all(bool is_set);
  void copy(uint64_t offset, const Initialization& source, uint64_t source_offset, uint64_t bytes);
  /// Calls `visit(offset, bytes)` for each piece of a range that is unset.
  void for_each_unset(uint64_t offset, uint64_t bytes, const std::function<void(uint64_t, uint64_t)>& visit) const;

 private:
  uint64_t* create_bits();

  uint64_t bytes_;
  uint64_t unset_;
  Zeros<uint64_t> bits_;  ///< Null while all bytes are alike.
};

/// Whether a thread holds a lock, and the widest fence that it has made since it took it.
enum class Holding : uint8_t { Nothing, Unfenced, BlockFenced, DeviceFenced };

/// One access: its time, its `Holding`, whether its warp stored one value together, its site and its thread, from high
/// bits to low. Stamps therefore compare as their times do.
using Stamp = int64_t;

inline constexpr unsigned kThreadBits = 10, kSiteBits = 18, kHoldingShift = kThreadBits + kSiteBits + 1;
inline constexpr Stamp kThreadMask = (1 << kThreadBits) - 1, kSiteMask = (1 << kSiteBits) - 1;
inline constexpr Stamp kStoredTogether = Stamp{1} << (kHoldingShift - 1);
/// A time is a stamp with nothing else.
inline constexpr Stamp kTick = Stamp{4} << kHoldingShift;

inline unsigned thread_of(Stamp stamp) { return stamp & kThreadMask; }
inline unsigned warp_of(Stamp stamp) { return thread_of(stamp) / 32; }
/// The low bits of its number.
inline unsigned site_of(Stamp stamp) { return stamp >> kThreadBits & kSiteMask; }
inline Holding holding_of(Stamp stamp) { return Holding(stamp >> kHoldingShift & 3); }
inline Stamp time_of(Stamp stamp) { return stamp & -kTick; }

/// The accesses to each cell of an object that a later one may race with. A cell is as large as the accesses so far
/// allow, up to 16 bytes.
///
/// Reads do not race with each other, so there may be any number. Two are kept: the first that is still concurrent,
/// and the latest by another thread. That is enough where only a block's barriers order threads. Elsewhere a read that
/// loses its place moves to a row for its warp. Atomic and volatile writes, the *updates*, have two rows as well.
///
/// Several workers may use the rows at once (trial.h). Nothing else is safe from many threads.
class AccessHistory {
 public:
  static constexpr unsigned kWarpRows = 32, kAsynchronousRows = 16;
  enum Row : unsigned {
    Write,
    FirstRead,
    LastRead,
    FirstUpdate,
    LastUpdate,
    AsynchronousWrite,
    AsynchronousReads,
    ReadsOfWarps = AsynchronousReads + kAsynchronousRows,
    kRows = ReadsOfWarps + kWarpRows
  };

  explicit AccessHistory(uint64_t bytes) : bytes_(bytes) {}
  AccessHistory(const AccessHistory&) = delete;
  ~AccessHistory() { forget(); }
  void forget();

  /// The logarithm of a cell's size.
  unsigned cell_shift() const { return shift_; }
  /// Whether an access covers whole cells, and how to make it.
  bool fits(uint64_t offset, uint64_t bytes) const { return ((offset | bytes) & ((1U << shift_) - 1)) == 0; }
  void fit(uint64_t offset, uint64_t bytes);

  /// A bit for each row that exists.
  uint64_t rows() const { return rows_.load(std::memory_order_acquire); }
  /// Null if the row holds nothing from `horizon` on.
  Stamp* row_since(unsigned row, Stamp horizon) const {
    return horizons_[row].load(std::memory_order_acquire) >= horizon ? cells_[row] : nullptr;
  }
  /// For accesses from `horizon` on.
  Stamp* row_to_write(unsigned row, Stamp horizon) {
    if (horizons_[row].load(std::memory_order_acquire) < horizon) open(row, horizon);
    return cells_[row];
  }

 private:
  void open(unsigned row, Stamp horizon);
  Stamp* create_row(unsigned shift) const;

  uint64_t bytes_;
  unsigned shift_ = 4;
  std::atomic<uint64_t> rows_ = 0;
  std::array<Stamp*, kRows> cells_{};
  std::array<std::atomic<Stamp>, kRows> horizons_{};
};

}  // namespace heddle::check
