// Checks one grid.
#pragma once

#include <chrono>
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
};

/// What the blocks of a grid share.
struct Grid {
  Grid(Checker& checker, CheckedModule& module, const cpu::CpuKernel& loaded, Submission& submission,
       const abi::Launch& launch, bool may_wait);
  Grid(const Grid&) = delete;
  ~Grid();

  Target target_for(CheckSite& site, Object& object);
  /// Lets a kernel go on after it has used a host pointer: it gets a page of zeros.
  Stray classify(uint64_t address);
  std::byte* bytes_at(uint64_t address) const { return reinterpret_cast<std::byte*>(address + launch.memory_offset); }

  Checker& checker;
  CheckedModule& module;
  const ptx::Function& kernel;
  const ptx::Module& declarations;
  const KernelFacts& facts;
  Submission& submission;
  const abi::Launch& launch;
  const bool may_wait;
  uint64_t* quiet_ranges = nullptr;
  GridOrder order;
  GridFindings findings;
  /// By the index of a load's site, the latest object in which it found unset bytes.
  std::unordered_map<uint32_t, std::shared_ptr<Object>> unset_sources;
  std::optional<Waiter> waiter;  ///< Of the first block that was abandoned.
  /// Counts the events that a grid whose threads only wait would not have.
  uint64_t progress = 0;
  bool has_block_scoped_updates = false;  ///< Of global memory.
  std::chrono::steady_clock::time_point flushed_at = std::chrono::steady_clock::now();

 private:
  void find_written_objects();

  bool writes_anywhere_;
  std::unordered_map<uint64_t, Stray> stray_pages_;
  std::vector<void*> stand_in_pages_;
};

std::unique_ptr<cpu::GridObserver> check_grid(Submission& submission, const backend::Launch& launch);

}  // namespace heddle::check
