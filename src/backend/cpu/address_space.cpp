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
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <string>

#include "backend/cpu/engine.h"
#include "support/files.h"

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
/// Large arrays start at different offsets, so that `a[i]`, `b[i]` and `c[i]` do not compete for one cache set.
constexpr size_t kStagger = 4096 + AddressSpace::kAlignment;
constexpr unsigned kStaggerSteps = 8;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

void* map_nothing(uint64_t address, size_t bytes, int flags) {
  return mmap(pointer(address), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

/// A forked child must not write through to its parent's memory.
bool map_file(void* at, size_t bytes, int file) {
  return mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED, file, 0) != MAP_FAILED &&
         madvise(at, bytes, MADV_DONTFORK) == 0;
}

size_t region_bytes(size_t bytes) { return round_up(bytes + kStagger * kStaggerSteps, kRegionUnit); }

/// The least of the limits that `file` sets in a control group and its ancestors.
size_t cgroup_limit(const std::string& root, std::string group, const char* file) {
  size_t least = SIZE_MAX;
  for (;; group.resize(group.rfind('/'))) {
    Result<std::string> text = read_file(root + group + "/" + file);
    if (size_t limit = text.ok() ? std::strtoull(text->c_str(), nullptr, 10) : 0) least = std::min(least, limit);
    if (group.find('/') == std::string::npos) return least;
  }
}

std::string rest_of_line(const Result<std::string>& text, std::string_view key) {
  size_t start = text.ok() ? text->find(key) : std::string::npos;
  if (start == std::string::npos) return {};
  start += key.size();
  return text->substr(start, text->find('\n', start) - start);
}

/// What can be filled without waking the out-of-memory killer, leaving the host program a share.
size_t usable_memory() {
  Result<std::string> groups = read_file("/proc/self/cgroup");
  size_t limit =
      std::min({size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                cgroup_limit("/sys/fs/cgroup", rest_of_line(groups, "0::"), "memory.max"),
                cgroup_limit("/sys/fs/cgroup/memory", rest_of_line(groups, ":memory:"), "memory.limit_in_bytes")});
  size_t available = std::strtoull(rest_of_line(read_file("/proc/meminfo"), "MemAvailable:").c_str(), nullptr, 10)
                     << 10;
  return std::min(limit / 4 * 3, available ? available / 8 * 7 : SIZE_MAX) / kRegionUnit * kRegionUnit;
}

void explain_fault(const void* address) {
  static constexpr std::string_view kText =
      "heddle: host code touched device memory, which only kernels may do; copy it with cudaMemcpy, or allocate it "
      "with cudaMallocManaged\n";
  if (!AddressSpace::get().is_device_pointer(reinterpret_cast<uint64_t>(address)) || !hints_are_on()) return;
  [[maybe_unused]] ssize_t written = write(STDERR_FILENO, kText.data(), kText.size());
}

}  // namespace

const Result<AddressSpace*>& AddressSpace::reserve() {
  static const auto* space = new Result<AddressSpace*>([]() -> Result<AddressSpace*> {
    size_t memory = usable_memory();
    size_t half = std::max(std::bit_ceil(memory * 2), kUsualHalf);
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      half = std::min<size_t>(half, std::bit_floor(limit.rlim_cur / 4));
    for (; half >= kSmallestHalf; half /= 2) {
      void* start = map_nothing(kPreferredStart, 2 * half + kRegionUnit, 0);
      if (start == MAP_FAILED) continue;
      catch_memory_faults(explain_fault);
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
  madvise(bytes_at(address), bytes, MADV_HUGEPAGE);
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
  std::lock_guard lock(mutex_);
  auto [start, size] = *std::prev(mapped_.upper_bound(address));
  if (!shared_files_.contains(start)) {
    int file = memfd_create("heddle", MFD_CLOEXEC);
    if (file < 0)
      return refuse(cudaErrorMapBufferObjectFailed, "shared memory needs a file descriptor; raise `ulimit -n`");
    void* copy = ftruncate(file, off_t(size)) == 0 ? mmap(nullptr, size, PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (copy != MAP_FAILED) {
      std::memcpy(copy, bytes_at(start), size);
      munmap(copy, size);
    }
    if (copy == MAP_FAILED || !map_file(bytes_at(start), size, file)) {
      close(file);
      return fail(cudaErrorMemoryAllocation);
    }
    shared_files_[start] = file;
  }
  return SharedPlace{address - start, bytes, size, shared_files_[start]};
}

Result<uint64_t> AddressSpace::map_shared(const SharedPlace& place) {
  HEDDLE_TRY(require(place.file_bytes % kRegionUnit == 0));
  std::lock_guard lock(mutex_);
  HEDDLE_ASSIGN(uint64_t start, map_region(place.file_bytes, Visibility::DeviceOnly));
  if (map_file(bytes_at(start), place.file_bytes, place.file)) return start + place.offset;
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
  bool mapped = false;
  if (visibility == Visibility::DeviceOnly) {
    mapped = mmap(bytes_at(*address), bytes, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
             MAP_FAILED;
  } else if (int file = memfd_create("heddle", MFD_CLOEXEC); file >= 0) {
    mapped = ftruncate(file, off_t(bytes)) == 0 && map_file(bytes_at(*address), bytes, file) &&
             map_file(pointer(*address), bytes, file);
    close(file);
  }
  if (mapped) return mapped_.emplace(*address, bytes).first->first;
  unmap_region({*address, bytes, visibility});
  return fail(cudaErrorMemoryAllocation);
}

void AddressSpace::unmap_region(const Region& region) {
  map_nothing(region.address + offset(), region.bytes, MAP_FIXED);
  if (region.visibility == Visibility::Both) map_nothing(region.address, region.bytes, MAP_FIXED);
  mapped_.erase(region.address);
  if (auto shared = shared_files_.extract(region.address)) close(shared.mapped());
  unmapped_.give(region.address, region.bytes + kRegionUnit);
}

}  // namespace heddle::cpu
