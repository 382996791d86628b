// The objects that a pointer can be meant for: allocations, variables, and blocks of the device's heap.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/cpu/address_space.h"
#include "check/finding.h"
#include "check/shadow.h"

namespace heddle::check {

/// Unused bytes follow each allocation, so that a pointer a little outside one is still nearest to it. With an odd
/// number of units, a pointer that is moved back by whole arrays seldom lands on the start of another.
inline constexpr uint64_t kGuardBytes = 33 * cpu::AddressSpace::kAlignment;

struct Use;

struct Object : std::enable_shared_from_this<Object> {
  enum class Storage : uint8_t { Device, Managed, Pinned, Registered, Heap, Shared, DynamicShared };

  Object(Storage storage, uint64_t address, uint64_t bytes, bool is_set)
      : address(address), bytes(bytes), storage(storage), initialization(bytes, is_set), accesses(bytes) {}

  bool holds(uint64_t pointer) const { return pointer - address < bytes; }
  bool is_shared() const { return storage >= Storage::Shared; }
  bool is_host_visible() const { return storage >= Storage::Managed && storage <= Storage::Registered; }
  void drop_records();
  /// The host writes managed memory unseen, so a word of it is unset only while it also holds `abi::kUnsetWord`.
  bool holds_unset_words(uint64_t offset, uint64_t count) const;
  /// Marks the others as set.
  void find_host_writes();

  /// "an allocation", "the shared variable `tile`"
  std::string noun() const;
  /// "the allocation holds 4000 bytes (1000 elements of 4 bytes)", at its line.
  Note description(uint64_t element_bytes = 0) const;
  /// "element 3", or "byte 13" where elements of that size do not fit.
  std::string position(int64_t offset, uint64_t element_bytes) const;

  const uint64_t address;  ///< As kernels see it.
  const uint64_t bytes;
  const Storage storage;
  unsigned rank = 0;  ///< Of shared memory, its block's in the cluster.
  bool is_variable = false;
  bool can_leak = false;
  uint64_t freed_at_tick = 0;     ///< Of `StreamOrder`. Work that is submitted after it comes too late.
  uint64_t writable_in_grid = 0;  ///< The latest grid that has it among the pointers that it writes through.
  uint64_t searched_in_grid = 0;  ///< The latest that has called `find_host_writes`.
  Initialization initialization;
  AccessHistory accesses;
  Zeros<std::byte> backup;  ///< For a trial. It is kept, since fresh pages cost more than the copy.
  std::string name;
  Place allocated_at, freed_at;
  /// By work that other work may still overlap.
  std::vector<std::shared_ptr<Use>> recent_uses;
};

class ObjectTable {
 public:
  /// Forgets the freed objects whose place it takes.
  Object& add(Object::Storage storage, uint64_t address, uint64_t bytes, bool is_set);

  Object* holding(uint64_t address) const;
  /// Also for an address up to half a guard outside.
  Object* nearest(uint64_t address) const;

  const std::map<uint64_t, std::shared_ptr<Object>>& all() const { return objects_; }

  /// Changes whenever what a site has remembered about an origin may no longer hold.
  uint64_t generation = 1;

 private:
  std::map<uint64_t, std::shared_ptr<Object>> objects_;
};

/// Keeps freed addresses from being handed out again, for as long as address space allows. Their memory is given back.
class Quarantine {
 public:
  void add(uint64_t address, size_t bytes, cpu::Visibility visibility);

 private:
  struct Range {
    uint64_t address;
    size_t bytes;
    cpu::Visibility visibility;
  };

  std::mutex mutex_;
  std::deque<Range> ranges_;
  size_t bytes_ = 0;
};

}  // namespace heddle::check
