// The memory that a host thread needs in order to run blocks. It is kept from one launch to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backend/cpu/engine/fiber_block.h"
#include "backend/cpu/engine/waits.h"

namespace heddle::cpu {

/// Memory that can grow, with inaccessible address space on both sides.
class GuardedMemory {
 public:
  /// Offsets of up to `reach / 2` either way land in the memory or in its guards, if address space allows.
  explicit GuardedMemory(size_t reach) : reach_(reach) {}
  GuardedMemory(const GuardedMemory&) = delete;
  ~GuardedMemory() { release(); }

  /// Makes `bytes` usable, and a page on each side. It may move. False if the system has no room.
  bool ensure(size_t bytes) { return (data_ && bytes <= size_) || grow(bytes); }

  /// Lets a debugger see it `distance` bytes further on too, where generic addresses point. It may lose its contents.
  void mirror_for_debugger(int64_t distance);

  std::byte* data() const { return data_; }
  /// The start of the last `bytes` that are usable, so that an access just past them faults.
  std::byte* last(size_t bytes) const;
  bool surrounds(uintptr_t address) const { return address - reinterpret_cast<uintptr_t>(mapping_) < mapping_bytes_; }

 private:
  bool grow(size_t bytes);
  bool reserve(size_t before, size_t after);
  void release();
  void drop_mirror();

  size_t reach_;
  std::byte* mapping_ = nullptr;
  size_t mapping_bytes_ = 0;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  std::byte* mirror_ = nullptr;
  size_t mirror_bytes_ = 0;
};

/// A GPU faults just past a block's shared memory. A gang may touch a vector's length beyond its last lane, and
/// programs count on a start that is a multiple of 1,024, so here the fault comes 512 to 1,535 bytes later.
constexpr size_t padded_shared_bytes(size_t bytes) { return (bytes + 512 + 1023) / 1024 * 1024; }

/// The shared memory of a cluster's blocks, `abi::kPeerDistance` apart, with nothing accessible between.
class ClusterMemory {
 public:
  /// Each block's `bytes` end with a page. False if the system has no room.
  bool arrange(unsigned blocks, size_t bytes);
  std::byte* start(unsigned rank) const;
  bool set_access(unsigned rank, bool is_allowed) const;
  bool surrounds(uintptr_t address) const { return memory_.surrounds(address); }

 private:
  GuardedMemory memory_{size_t{1} << 33};
  unsigned blocks_ = 0;
  size_t bytes_ = 0, mapped_bytes_ = 0;
};

struct Workspace {
  GuardedMemory shared{size_t{1} << 33};
  GuardedMemory scratch{size_t{1} << 24};
  GuardedMemory quick_frame{size_t{1} << 16};
  GuardedMemory call_stack{size_t{1} << 24};  ///< Of SIMD code that recurses.
  GuardedMemory stack{0};                     ///< Of a block in a cluster.
  ClusterMemory cluster_shared;
  FiberBlock fibers;
  Waits waits;
  std::unique_ptr<Workspace> next_idle;
};

/// One of the calling thread's workspaces. A kernel that launches a kernel needs a second.
class BorrowedWorkspace {
 public:
  BorrowedWorkspace();
  BorrowedWorkspace(const BorrowedWorkspace&) = delete;
  ~BorrowedWorkspace();

  Workspace* operator->() const { return workspace_.get(); }

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace heddle::cpu
