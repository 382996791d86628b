#include "check/host_heap.h"

#include "backend/cpu/engine/faults.h"

namespace heddle::check {
namespace {

uint64_t header_of(uint64_t address) {
  constexpr uint64_t kFlagBits = 7;
  // Another allocator than the C library's may have nothing before a block that starts a page.
  bool is_safe = address % 4096 != 0 || cpu::is_readable(address - 1);
  return is_safe ? reinterpret_cast<const uint64_t*>(address)[-1] & ~kFlagBits : 0;
}

}  // namespace

HostHeap& HostHeap::get() {
  static auto* heap = new HostHeap;
  return *heap;
}

void HostHeap::add(uint64_t address, uint64_t bytes) {
  Record record{bytes, header_of(address)};
  std::lock_guard lock(mutex_);
  blocks_.erase(blocks_.lower_bound(address), blocks_.lower_bound(address + bytes));
  blocks_.emplace(address, record);
}

void HostHeap::remove(uint64_t address) {
  std::lock_guard lock(mutex_);
  blocks_.erase(address);
}

std::optional<HostHeap::Block> HostHeap::holding(uint64_t address) {
  std::lock_guard lock(mutex_);
  auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return std::nullopt;
  auto [start, record] = *std::prev(next);
  if (address - start >= record.bytes) return std::nullopt;
  return Block{start, record.bytes};
}

bool HostHeap::is_still_allocated(const Block& block) {
  std::lock_guard lock(mutex_);
  auto entry = blocks_.find(block.address);
  return entry != blocks_.end() && cpu::is_readable(block.address) &&
         cpu::is_readable(block.address + block.bytes - 1) && header_of(block.address) == entry->second.header;
}

}  // namespace heddle::check
