// What a tool sees of the work that the CPU's devices are given and run. runtime/tool.h has what it sees of the
// program.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "backend/cpu/address_space.h"
#include "backend/cpu/engine.h"

namespace heddle::cpu {

/// Follows one submitted command. All calls come from the thread that runs it.
class CommandObserver {
 public:
  virtual ~CommandObserver() = default;
  /// Its turn has come. A copy's source may have been set aside since it was submitted.
  virtual void begin(const backend::Command&) {}
  /// For a launch, and then for each that it made on the device. `launch.kernel` is a `CpuKernel`. May give null.
  virtual std::unique_ptr<GridObserver> observe_grid(const backend::Launch&) { return nullptr; }
  /// A copy or a fill that one of those grids asked for is about to run.
  virtual void child_transfer(const backend::Command&) {}
  virtual void end() {}

  uint64_t rank = 0;  ///< Of the commands that are ready, one of the lowest rank is started first.
};

/// Every call comes from the program's thread that caused it, perhaps under the runtime's lock.
class DeviceObserver {
 public:
  virtual ~DeviceObserver() = default;

  /// Unused bytes to leave after each allocation.
  virtual size_t guard_bytes() const { return 0; }
  /// Whether the tool takes over the release of this part of the `AddressSpace`. Any thread may ask.
  virtual bool keeps_freed(backend::Address, size_t /*bytes*/, Visibility) { return false; }

  virtual void queue_created(const backend::Queue&, backend::QueueKind, const backend::Context&) {}
  virtual std::unique_ptr<CommandObserver> submitted(const backend::Queue&, const backend::Command&) { return nullptr; }
  virtual void recorded(const backend::Queue&, const backend::Marker&) {}
  virtual void awaited(const backend::Queue&, const backend::Marker&) {}

  /// The calling thread has learnt, by waiting or asking, that this work is complete.
  virtual void synchronized(const backend::Queue&) {}
  virtual void synchronized(const backend::Marker&) {}
  virtual void synchronized(const backend::Context&) {}

  // A tool that keeps a time of its own answers these. Both markers have been reached.
  virtual std::optional<float> milliseconds_between(const backend::Marker&, const backend::Marker&) { return {}; }
  virtual std::optional<int> clock_kilohertz() const { return {}; }
};

/// Set before the program's first call of CUDA. Never destroyed.
inline DeviceObserver* device_observer = nullptr;

inline int clock_rate_khz() {
  return (device_observer ? device_observer->clock_kilohertz() : std::nullopt).value_or(kClockRateKhz);
}

inline size_t guard_bytes() { return device_observer ? device_observer->guard_bytes() : 0; }

}  // namespace heddle::cpu
