// The memory of the CPU's devices, kept apart from the host's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>

#include "backend/cpu/range_allocator.h"
#include "backend/cpu/sharing.h"
#include "backend/errors.h"

namespace heddle::cpu {

/// Whether host code may dereference a pointer, as it may for pinned and managed memory.
enum class Visibility { DeviceOnly, Both };

class AddressSpace {
 public:
  static constexpr size_t kAlignment = 512;

  /// The process's one address space, or why it could not be reserved.
  static const Result<AddressSpace*>& reserve();
  /// Requires that `reserve` has succeeded.
  static AddressSpace& get() { return **reserve(); }

  /// How much memory the devices may use between them.
  size_t capacity() const { return capacity_; }

  /// What kernels add to every address.
  int64_t offset() const { return -int64_t(half_bytes_); }
  std::byte* bytes_at(uint64_t address) const { return reinterpret_cast<std::byte*>(address + offset()); }
  /// The address by which a kernel reaches any memory of the process.
  uint64_t address_of(const void* bytes) const { return reinterpret_cast<uint64_t>(bytes) - offset(); }
  uint64_t first_device_pointer() const { return start_ + half_bytes_; }
  bool is_device_pointer(uint64_t address) const { return address - (start_ + half_bytes_) < half_bytes_; }
  /// Whether all of a range lies in slabs, regions or admitted memory, so that touching its bytes cannot fault.
  bool is_mapped(uint64_t address, size_t bytes);

  Result<uint64_t> allocate(size_t bytes, Visibility visibility);
  void release(uint64_t address, size_t bytes, Visibility visibility);
  /// Gives the address by which kernels reach memory that was mapped elsewhere.
  uint64_t admit_host_memory(const void* first, size_t bytes);
  void forget_host_memory(const void* first);

  /// Addresses with nothing behind them, for a program that maps memory itself.
  Result<uint64_t> take_range(size_t bytes, size_t alignment);
  void give_range(uint64_t address, size_t bytes);

  /// Moves the slab or region that holds an allocation into a file, which stays open while it is mapped.
  Result<SharedPlace> share(uint64_t address, size_t bytes);
  Result<uint64_t> map_shared(const SharedPlace& place);
  void unmap_shared(uint64_t address);

 private:
  struct Region {
    uint64_t address;
    size_t bytes;
    Visibility visibility;
  };

  AddressSpace(uint64_t start, size_t half_bytes, size_t capacity);
  Result<uint64_t> map_region(size_t bytes, Visibility visibility);
  void unmap_region(const Region& region);
  void shrink_spares(size_t bytes_to_keep);

  const uint64_t start_;
  const size_t half_bytes_;
  const size_t capacity_;
  std::mutex mutex_;
  RangeAllocator unmapped_;
  std::map<uint64_t, size_t> mapped_;
  std::map<uint64_t, int> shared_files_;  ///< By the start of the region.
  RangeAllocator slabs_[2];               ///< By `Visibility`.
  std::deque<Region> spares_;
  size_t spare_bytes_ = 0;
  unsigned large_count_ = 0;
};

}  // namespace heddle::cpu
