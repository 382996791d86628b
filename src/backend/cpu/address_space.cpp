// One reservation is split into two halves of equal size:
//
//     [ the bytes ............ ][ the pointers ......... ]
//       mapped as allocated       no access, except for pinned and managed memory
//
// A program is given pointers into the upper half, so host code that dereferences one faults. A kernel subtracts the
// size of a half from every address, which takes a device pointer to its bytes and a host pointer to nothing. Memory
// that both may touch is the same pages mapped in both halves.
//
// As on a GPU, small allocations share 2 MiB slabs, and a large one has a region of its own with a gap after it.
#include "backend/cpu/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <string>

#include "backend/cpu/engine.h"
#include "backend/cpu/registered_memory.h"
#include "os/debugger.h"
#include "os/machine.h"
#include "os/memory.h"

namespace heddle::cpu {
namespace {

constexpr size_t kRegionUnit = size_t{2} << 20;
constexpr size_t kLargeBytes = kRegionUnit / 2;
constexpr size_t kSmallestHalf = size_t{16} << 20;
/// Far more than the distance between a process's stack, libraries and other mappings.
constexpr size_t kUsualHalf = size_t{64} << 30;
/// A part of the address space that Linux leaves empty. The kernel picks another if it cannot have this one.
constexpr uint64_t kPreferredStart = 0x2000'0000'0000;
/// Freed regions stay mapped up to this size, so that a loop that allocates and frees does not fault in every page.
constexpr size_t kMaxSpareBytes = size_t{256} << 20;
/// Large arrays start at different offsets, so that `a[i]`, `b[i]` and `c[i]` do not compete for one set of the
/// second-level cache. Programs rely on their starting on a page, as they do on a GPU.
constexpr size_t kStagger = 4096;
constexpr unsigned kStaggerSteps = 8;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

size_t region_bytes(size_t bytes) { return round_up(bytes + kStagger * kStaggerSteps, kRegionUnit); }

/// What can be filled without waking the out-of-memory killer, leaving the host program a share.
size_t usable_memory() {
  size_t limit = std::min(os::physical_memory(), os::cgroup_memory_limit().value_or(SIZE_MAX));
  return std::min(limit / 4 * 3, os::available_memory().value_or(SIZE_MAX) / 8 * 7) / kRegionUnit * kRegionUnit;
}

class Advisor final : public FaultAdvisor {
 public:
  bool repair(uintptr_t address) override { return repair_registered_access(address); }

  void explain(uintptr_t address) override {
    static constexpr std::string_view kText =
        "heddle: host code touched device memory, which only kernels may do; copy it with cudaMemcpy, or allocate it "
        "with cudaMallocManaged\n";
    if (!AddressSpace::get().is_device_pointer(address) || !hints_are_on()) return;
    [[maybe_unused]] ssize_t written = write(STDERR_FILENO, kText.data(), kText.size());
  }
};

}  // namespace

const Result<AddressSpace*>& AddressSpace::reserve() {
  static const auto* space = new Result<AddressSpace*>([]() -> Result<AddressSpace*> {
    size_t memory = usable_memory();
    size_t half = std::max(std::bit_ceil(memory * 2), kUsualHalf);
    if (std::optional<size_t> limit = os::address_space_limit()) half = std::min(half, std::bit_floor(*limit / 4));
    for (; half >= kSmallestHalf; half /= 2) {
      void* start = os::reserve(2 * half + kRegionUnit, pointer(kPreferredStart));
      if (!start) continue;
      catch_memory_faults(new Advisor);
      return new AddressSpace(round_up(reinterpret_cast<uint64_t>(start), kRegionUnit), half, std::min(memory, half));
    }
    return refuse(cudaErrorMemoryAllocation, "no address space is left for device memory; raise `ulimit -v`");
  }());
  return *space;
}

AddressSpace::AddressSpace(uint64_t start, size_t half_bytes, size_t capacity)
    : start_(start), half_bytes_(half_bytes), capacity_(capacity) {
  unmapped_.give(start + half_bytes + kRegionUnit, half_bytes - kRegionUnit);
}

Result<uint64_t> AddressSpace::allocate(size_t bytes, Visibility visibility) {
  if (bytes > half_bytes_) return fail(cudaErrorMemoryAllocation);
  std::lock_guard lock(mutex_);
  if (bytes < kLargeBytes) {
    RangeAllocator& slabs = slabs_[int(visibility)];
    bytes = round_up(std::max<size_t>(bytes, 1), kAlignment);
    if (std::optional<uint64_t> address = slabs.take(bytes)) return *address;
    HEDDLE_ASSIGN(uint64_t slab, map_region(kRegionUnit, visibility));
    slabs.give(slab + bytes, kRegionUnit - bytes);
    return slab;
  }

  bytes = region_bytes(bytes);
  size_t stagger = large_count_++ % kStaggerSteps * kStagger;
  auto spare = std::ranges::find_if(
      spares_, [&](const Region& region) { return region.bytes == bytes && region.visibility == visibility; });
  if (spare != spares_.end()) {
    uint64_t address = spare->address;
    spare_bytes_ -= bytes;
    spares_.erase(spare);
    return address + stagger;
  }
  shrink_spares(spare_bytes_ - std::min(spare_bytes_, bytes));
  HEDDLE_ASSIGN(uint64_t address, map_region(bytes, visibility));
  os::prefer_huge_pages(bytes_at(address), bytes, true);
  return address + stagger;
}

void AddressSpace::release(uint64_t address, size_t bytes, Visibility visibility) {
  std::lock_guard lock(mutex_);
  if (bytes < kLargeBytes)
    return slabs_[int(visibility)].give(address, round_up(std::max<size_t>(bytes, 1), kAlignment));
  spares_.push_back({address / kRegionUnit * kRegionUnit, region_bytes(bytes), visibility});
  spare_bytes_ += spares_.back().bytes;
  shrink_spares(std::min(kMaxSpareBytes, capacity_ / 16));
}

uint64_t AddressSpace::admit_host_memory(const void* first, size_t bytes) {
  std::lock_guard lock(mutex_);
  return mapped_.emplace(address_of(first), bytes).first->first;
}

void AddressSpace::forget_host_memory(const void* first) {
  std::lock_guard lock(mutex_);
  mapped_.erase(address_of(first));
}

Result<uint64_t> AddressSpace::take_range(size_t bytes, size_t alignment) {
  std::lock_guard lock(mutex_);
  std::optional<uint64_t> start = bytes < half_bytes_ ? unmapped_.take(bytes + alignment) : std::nullopt;
  if (!start)
    return refuse(cudaErrorMemoryAllocation, "a range of " + std::to_string(bytes) +
                                                 " bytes does not fit what is left of the device's " +
                                                 std::to_string(half_bytes_) + " addresses");
  uint64_t address = round_up(*start, alignment), end = *start + bytes + alignment,
           gap_end = address + bytes + kRegionUnit;
  if (address > *start) unmapped_.give(*start, address - *start);
  if (end > gap_end) unmapped_.give(gap_end, end - gap_end);
  return address;
}

void AddressSpace::give_range(uint64_t address, size_t bytes) {
  std::lock_guard lock(mutex_);
  unmapped_.give(address, bytes + kRegionUnit);
}

bool AddressSpace::is_mapped(uint64_t address, size_t bytes) {
  std::lock_guard lock(mutex_);
  auto next = mapped_.upper_bound(address);
  if (next == mapped_.begin()) return false;
  uint64_t end = std::prev(next)->first + std::prev(next)->second;
  if (address > end) return false;
  for (; end - address < bytes && next != mapped_.end() && next->first == end; ++next) end += next->second;
  return end - address >= bytes;
}

Result<SharedPlace> AddressSpace::share(uint64_t address, size_t bytes) {
  expect_atomics_of_other_processes();
  std::lock_guard lock(mutex_);
  auto [start, size] = *std::prev(mapped_.upper_bound(address));
  if (!shared_files_.contains(start)) {
    Result<int> created = os::create_memory_file(size);
    if (!created.ok()) return refuse(cudaErrorMapBufferObjectFailed, "shared memory " + created.status().message());
    int file = *created;
    void* copy = mmap(nullptr, size, PROT_WRITE, MAP_SHARED, file, 0);
    if (copy != MAP_FAILED) {
      std::memcpy(copy, bytes_at(start), size);
      munmap(copy, size);
    }
    if (copy == MAP_FAILED || !os::map_file(bytes_at(start), size, file)) {
      close(file);
      return fail(cudaErrorMemoryAllocation);
    }
    shared_files_[start] = file;
  }
  return SharedPlace{address - start, bytes, size, shared_files_[start]};
}

Result<uint64_t> AddressSpace::map_shared(const SharedPlace& place) {
  HEDDLE_TRY(require(place.file_bytes % kRegionUnit == 0));
  expect_atomics_of_other_processes();
  std::lock_guard lock(mutex_);
  HEDDLE_ASSIGN(uint64_t start, map_region(place.file_bytes, Visibility::DeviceOnly));
  if (os::map_file(bytes_at(start), place.file_bytes, place.file)) return start + place.offset;
  unmap_region({start, place.file_bytes, Visibility::DeviceOnly});
  return fail(cudaErrorMapBufferObjectFailed);
}

void AddressSpace::unmap_shared(uint64_t address) {
  std::lock_guard lock(mutex_);
  auto [start, size] = *std::prev(mapped_.upper_bound(address));
  unmap_region({start, size, Visibility::DeviceOnly});
}

void AddressSpace::shrink_spares(size_t bytes_to_keep) {
  for (; spare_bytes_ > bytes_to_keep; spares_.pop_front()) {
    spare_bytes_ -= spares_.front().bytes;
    unmap_region(spares_.front());
  }
}

Result<uint64_t> AddressSpace::map_region(size_t bytes, Visibility visibility) {
  std::optional<uint64_t> address = unmapped_.take(bytes + kRegionUnit);
  if (!address) return fail(cudaErrorMemoryAllocation);
  bool mapped = visibility == Visibility::Both ? os::map_zeros_twice(bytes_at(*address), pointer(*address), bytes)
                : os::is_being_debugged() ? os::map_zeros_for_debugger(bytes_at(*address), pointer(*address), bytes)
                                          : os::map_zeros(bytes_at(*address), bytes);
  if (mapped) return mapped_.emplace(*address, bytes).first->first;
  unmap_region({*address, bytes, visibility});
  return fail(cudaErrorMemoryAllocation);
}

void AddressSpace::unmap_region(const Region& region) {
  os::map_nothing(bytes_at(region.address), region.bytes);
  if (region.visibility == Visibility::Both || os::is_being_debugged())
    os::map_nothing(pointer(region.address), region.bytes);
  mapped_.erase(region.address);
  if (auto shared = shared_files_.extract(region.address)) close(shared.mapped());
  unmapped_.give(region.address, region.bytes + kRegionUnit);
}

}  // namespace heddle::cpu
