// A kernel adds a fixed offset to every address, so it can use the host's pointer only if the same pages are mapped
// there too. Private pages cannot be mapped twice: they must first be swapped for shared ones with the same bytes.
//
//     host address              host address + offset
//     [ private pages ]         [ nothing ]             registered
//     [ shared copy   ]         [ shared copy ]         a kernel has touched them
//
// Most programs register memory only to copy from it, so the swap waits for a kernel's first fault. The pages may hold
// other variables, which other threads are writing. They are read-only during a swap, and a writer's fault waits.
#include "backend/cpu/registered_memory.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "backend/cpu/address_space.h"
#include "os/memory.h"
#include "os/threads.h"

namespace heddle::cpu {
namespace {

/// The most that one fault swaps, which bounds both the spare memory and the time for which writers wait.
constexpr uint64_t kMostBytesPerSwap = 2 << 20;

/// Odd during a swap.
std::atomic<uint64_t> swap_clock = 0;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

struct Pages {
  uint64_t first, end;

  static Pages around(uint64_t address, size_t bytes) {
    return {address / os::page_bytes() * os::page_bytes(), round_up(address + bytes, os::page_bytes())};
  }
  size_t bytes() const { return end - first; }
  void* for_host() const { return pointer(first); }
  void* for_kernels() const { return AddressSpace::get().bytes_at(first); }
};

[[gnu::noinline]] bool copy_and_move(const Pages& pages, void* fresh) {
  void* const host = pages.for_host();
  const size_t bytes = pages.bytes();
  ++swap_clock;
  bool is_swapped = mprotect(host, bytes, PROT_READ) == 0;
  if (is_swapped) {
    // Not `memcpy`: a sanitizer would object to the neighbours' red zones.
    for (size_t word = 0; word < bytes / 8; ++word)
      static_cast<uint64_t*>(fresh)[word] = static_cast<const volatile uint64_t*>(host)[word];
    is_swapped = os::move_pages(fresh, host, bytes);
    if (!is_swapped) mprotect(host, bytes, PROT_READ | PROT_WRITE);
  }
  ++swap_clock;
  return is_swapped;
}

/// Puts `fresh` in the place of the pages, with their bytes.
bool swap(const Pages& pages, void* fresh) {
  // They may be of this very stack, so the frames that work must lie a page below the caller's.
  *static_cast<volatile char*>(alloca(2 * os::page_bytes())) = 0;
  if (fresh && copy_and_move(pages, fresh)) return true;
  if (fresh) os::unreserve(fresh, pages.bytes());
  return false;
}

bool can_alias_pages() {
  const size_t page = os::page_bytes();
  auto* trial = static_cast<char*>(os::map_shareable(2 * page));
  bool can = trial && os::map_alias(trial, trial + page, page);
  if (trial) os::unreserve(trial, 2 * page);
  return can;
}

class Registry {
 public:
  static std::atomic<Registry*> made;

  static Registry& get() {
    static Registry* registry = [] {
      // A child must not share its parent's heap. Kernels that are running have the pages swapped again afterwards.
      auto unlock = [] { made.load()->mutex_.unlock(); };
      made = new Registry;
      pthread_atfork([] { made.load()->make_all_private(); }, unlock, unlock);
      return made.load();
    }();
    return *registry;
  }

  bool add(uint64_t host, size_t bytes) {
    std::lock_guard lock(mutex_);
    Pages own = own_pages(host, bytes);
    bool fits = host > uint64_t(-AddressSpace::get().offset()) &&
                (own.first >= own.end || os::reserve_exactly(own.for_kernels(), own.bytes()));
    if (!fits) return false;
    ranges_[host] = bytes;
    // No other thread can safely make a running thread's stack read-only.
    if (os::is_on_own_stack(pointer(host)))
      for (Pages all = Pages::around(host, bytes); all.first < all.end; all.first += os::page_bytes())
        mirror(all.first);
    return true;
  }

  bool remove(uint64_t host) {
    std::lock_guard lock(mutex_);
    auto range = ranges_.extract(host);
    if (!range) return false;
    Pages all = Pages::around(host, range.mapped()), own = own_pages(host, range.mapped());
    std::erase_if(mirrors_, [&](const auto& entry) {
      bool overlaps = entry.first < all.end && entry.second.pages.end > all.first;
      if (overlaps) undo(entry.second);
      return overlaps;
    });
    if (own.first < own.end) os::unreserve(own.for_kernels(), own.bytes());
    return true;
  }

  bool repair(uint64_t host) {
    std::lock_guard lock(mutex_);
    return mirror(Pages::around(host, 0).first);
  }

 private:
  struct Mirror {
    Pages pages;
    bool was_private;
  };

  /// A registered range that has bytes in the page, or null.
  const std::pair<const uint64_t, size_t>* range_in(uint64_t page) const {
    auto next = ranges_.lower_bound(page + os::page_bytes());
    if (next == ranges_.begin()) return nullptr;
    const auto& range = *std::prev(next);
    return range.first + range.second > page ? &range : nullptr;
  }

  /// The pages of a range, without those at its ends that a registered neighbour has too.
  Pages own_pages(uint64_t host, size_t bytes) const {
    Pages pages = Pages::around(host, bytes);
    if (range_in(pages.first)) pages.first += os::page_bytes();
    if (range_in(pages.end - os::page_bytes())) pages.end -= os::page_bytes();
    return pages;
  }

  /// Makes the page, and those near it in its range, reachable by kernels.
  bool mirror(uint64_t page) {
    const auto* range = range_in(page);
    if (!range) return false;
    Pages pages = Pages::around(range->first, range->second);
    uint64_t window = page / kMostBytesPerSwap * kMostBytesPerSwap;
    pages = {std::max(pages.first, window), std::min(pages.end, window + kMostBytesPerSwap)};
    auto next = mirrors_.upper_bound(page);
    if (next != mirrors_.end()) pages.end = std::min(pages.end, next->first);
    if (next != mirrors_.begin()) pages.first = std::max(pages.first, std::prev(next)->second.pages.end);
    // Another worker came first, or else the fault is a write to memory that the host cannot write either.
    if (pages.first > page) return !std::prev(next)->second.was_private ? retry_once(page) : true;

    auto alias = [&] { return os::map_alias(pages.for_host(), pages.for_kernels(), pages.bytes()); };
    bool was_private = !alias();
    if (was_private && !(swap(pages, os::map_shareable(pages.bytes())) && alias())) {
      os::map_nothing(pages.for_kernels(), pages.bytes());
      return false;
    }
    mirrors_[pages.first] = {pages, was_private};
    return true;
  }

  static bool retry_once(uint64_t page) {
    [[gnu::tls_model("initial-exec")]] static thread_local uint64_t retried = 0;
    return std::exchange(retried, page) != page;
  }

  static void undo(const Mirror& mirror) {
    const Pages& pages = mirror.pages;
    os::map_nothing(pages.for_kernels(), pages.bytes());
    // Some programs free memory before they unregister it.
    if (!mirror.was_private || !os::is_mapped(pages.for_host(), pages.bytes())) return;
    void* fresh = os::reserve(pages.bytes());
    if (fresh && os::map_zeros(fresh, pages.bytes())) swap(pages, fresh);
  }

  /// Leaves the lock held.
  void make_all_private() {
    mutex_.lock();
    for (const auto& [first, mirror] : std::exchange(mirrors_, {})) undo(mirror);
  }

  std::mutex mutex_;
  std::map<uint64_t, size_t> ranges_;
  std::map<uint64_t, Mirror> mirrors_;
};

std::atomic<Registry*> Registry::made = nullptr;

}  // namespace

uint64_t register_host_memory(uint64_t host, size_t bytes) {
  static const bool can_alias = can_alias_pages();
  AddressSpace& space = AddressSpace::get();
  bool keeps_address = can_alias && Registry::get().add(host, bytes);
  return space.admit_host_memory(keeps_address ? space.bytes_at(host) : pointer(host), bytes);
}

void unregister_host_memory(uint64_t host) {
  AddressSpace& space = AddressSpace::get();
  space.forget_host_memory(Registry::get().remove(host) ? space.bytes_at(host) : pointer(host));
}

bool repair_registered_access(uintptr_t address) {
  Registry* registry = Registry::made;
  if (!registry) return false;
  // A fault may be that of a writer during a swap, even one that is over by now. If it is not, it comes again.
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t seen = 0;
  uint64_t now = 0;
  while ((now = swap_clock) % 2) std::this_thread::yield();
  return std::exchange(seen, now) != now || registry->repair(address - AddressSpace::get().offset());
}

}  // namespace heddle::cpu
