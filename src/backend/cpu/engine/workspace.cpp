#include "backend/cpu/engine/workspace.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "os/debugger.h"
#include "os/memory.h"

namespace heddle::cpu {
namespace {

/// A place in a part of the address space that Linux leaves empty, so that what lies within reach of a wild 32-bit
/// index is not the host's memory. The system picks another if it cannot have this one.
void* remote_address() {
  constexpr uintptr_t kFirst = 0x3000'0000'0000, kDistance = uintptr_t{16} << 30, kPlaces = 2048;
  static std::atomic<uintptr_t> taken = 0;
  return reinterpret_cast<void*>(kFirst + taken++ % kPlaces * kDistance);
}

/// A stack for the fault handler, which cannot trust a faulting fiber's.
class SignalStack {
 public:
  SignalStack() {
    constexpr size_t kBytes = 128 << 10;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE) || !memory_.ensure(kBytes)) return;
    stack = {.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = kBytes};
    sigaltstack(&stack, nullptr);
  }

  ~SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != memory_.data()) return;
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
  }

 private:
  GuardedMemory memory_{0};
};

struct ThreadResources {
  SignalStack signal_stack;
  std::unique_ptr<Workspace> idle;
};

// Not a thread_local object: the main thread's would be gone when a static destructor launches a kernel.
ThreadResources& thread_resources() {
  static thread_local ThreadResources* resources = nullptr;
  if (resources) return *resources;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void*) { delete std::exchange(resources, nullptr); });
    return created;
  }();
  resources = new ThreadResources;
  pthread_setspecific(key, resources);
  return *resources;
}

}  // namespace

bool GuardedMemory::grow(size_t bytes) {
  const size_t page = os::page_bytes();
  const size_t size = (bytes + page - 1) / page * page;
  const size_t least_guard = 16 * page;
  if (!data_ || size + least_guard > static_cast<size_t>(mapping_ + mapping_bytes_ - data_)) {
    release();
    bool wide = !os::address_space_limit() && reserve(reach_ / 2 + least_guard, reach_ / 2 + size + least_guard);
    if (!wide && !reserve(least_guard, size + least_guard)) return false;
  }
  if (mprotect(data_ - page, size + 2 * page, PROT_READ | PROT_WRITE) != 0) return false;
  size_ = size;
  return true;
}

std::byte* GuardedMemory::last(size_t bytes) const {
  static const size_t page = os::page_bytes();
  return data_ + size_ + page - bytes;
}

bool GuardedMemory::reserve(size_t before, size_t after) {
  void* mapping = os::reserve(before + after, remote_address());
  if (!mapping) return false;
  mapping_ = static_cast<std::byte*>(mapping);
  mapping_bytes_ = before + after;
  data_ = mapping_ + before;
  os::prefer_huge_pages(mapping_, mapping_bytes_, false);  // A fiber touches only the top of its stack.
  return true;
}

void GuardedMemory::mirror_for_debugger(int64_t distance) {
  if (!os::is_being_debugged() || mirror_bytes_ == size_ + os::page_bytes()) return;
  drop_mirror();
  if (!os::reserve_exactly(data_ + distance, size_ + os::page_bytes())) return;
  mirror_ = data_ + distance;
  mirror_bytes_ = size_ + os::page_bytes();
  os::map_zeros_for_debugger(data_, mirror_, mirror_bytes_);
}

void GuardedMemory::drop_mirror() {
  if (mirror_) os::unreserve(std::exchange(mirror_, nullptr), std::exchange(mirror_bytes_, 0));
}

void GuardedMemory::release() {
  drop_mirror();
  if (mapping_) os::unreserve(mapping_, mapping_bytes_);
  mapping_ = data_ = nullptr;
  mapping_bytes_ = size_ = 0;
}

bool ClusterMemory::arrange(unsigned blocks, size_t bytes) {
  constexpr size_t kAll = size_t{abi::kMaxClusterBlocks} * abi::kPeerDistance;
  if (blocks == blocks_ && bytes == bytes_) return true;
  blocks_ = 0;
  if (!memory_.ensure(kAll) || mprotect(memory_.data(), kAll + os::page_bytes(), PROT_NONE) != 0) return false;
  bytes_ = bytes;
  mapped_bytes_ = (bytes + os::page_bytes() - 1) / os::page_bytes() * os::page_bytes();
  while (blocks_ < blocks && set_access(blocks_, true)) ++blocks_;
  return blocks_ == blocks;
}

std::byte* ClusterMemory::start(unsigned rank) const {
  return memory_.data() + size_t{rank} * abi::kPeerDistance + (mapped_bytes_ - bytes_);
}

bool ClusterMemory::set_access(unsigned rank, bool is_allowed) const {
  return mprotect(start(rank) + bytes_ - mapped_bytes_, mapped_bytes_,
                  is_allowed ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

BorrowedWorkspace::BorrowedWorkspace() {
  std::unique_ptr<Workspace>& idle = thread_resources().idle;
  workspace_ = idle ? std::move(idle) : std::make_unique<Workspace>();
  idle = std::move(workspace_->next_idle);
}

BorrowedWorkspace::~BorrowedWorkspace() {
  std::unique_ptr<Workspace>& idle = thread_resources().idle;
  workspace_->next_idle = std::move(idle);
  idle = std::move(workspace_);
}

}  // namespace heddle::cpu
