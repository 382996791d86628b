// Checks one grid.
#pragma once

#include <unordered_map>

#include "backend/cpu/engine.h"
#include "check/grid_findings.h"
#include "check/happens_before.h"

namespace heddle::check {

/// What an address that is in no object belongs to.
enum class Stray : uint8_t { Runtime, Host, Nothing };

struct Waiter {
  const CheckSite* barrier;
  ThreadId thread;
  int blame = 0;  ///< Higher for one that is more likely to be what the others wait for.
};

/// A grid that takes the clock past this is checked for races no further. It is about four billion barriers.
inline constexpr Stamp kLastTime = INT64_MAX - (kTick << 24);

/// What the blocks of a grid share. In a trial, several workers use it at once.
struct Grid {
  Grid(Checker& checker, CheckedModule& module, const cpu::CpuKernel& loaded, Submission& submission,
       const abi::Launch& launch, bool may_wait, Trial* trial);
  Grid(const Grid&) = delete;
  ~Grid();

  /// Most of what a kernel reads it cannot write, and those reads need no record.
  bool may_write(const Object& object) const {
    return writes_anywhere_ || object.is_shared() || object.is_variable || object.writable_in_grid >= launch.grid_id;
  }
  /// Lets a kernel go on after it has used a host pointer: it gets a page of zeros.
  Stray classify(uint64_t address);
  std::byte* bytes_at(uint64_t address) const { return reinterpret_cast<std::byte*>(address + launch.memory_offset); }
  uint64_t block_threads() const { return uint64_t{launch.block[0]} * launch.block[1] * launch.block[2]; }
  /// Comes before what a trial cannot do.
  void require_order() const {
    if (trial) trial->fail();
  }

  Checker& checker;
  CheckedModule& module;
  const ptx::Function& kernel;
  const ptx::Module& declarations;
  const KernelFacts& facts;
  Submission& submission;
  const abi::Launch& launch;
  const bool may_wait;
  Trial* const trial;
  GridFindings findings;

  // These serve only a run in order.
  GridOrder order;
  /// By the index of a load's site, the latest object in which it found unset bytes.
  std::unordered_map<uint32_t, std::shared_ptr<Object>> unset_sources;
  std::optional<Waiter> waiter;  ///< Of the first block that was abandoned.
  /// Grows with the events that a grid whose threads only wait would not have.
  uint64_t progress = 0;
  uint64_t pauses_since_flush = 0;

 private:
  void find_written_objects();

  bool writes_anywhere_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Stray> stray_pages_;
  std::vector<void*> stand_in_pages_;
};

std::unique_ptr<cpu::GridObserver> check_grid(Submission& submission, const backend::Launch& launch);

}  // namespace heddle::check
