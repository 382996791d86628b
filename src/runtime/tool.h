// How the checker or the profiler watches a program. A process with no tool pays one test of a pointer for each call.
// With one, the devices are the CPU's, and a `cpu::DeviceObserver` sees the work that they run.
#pragma once

#include <string_view>

#include "backend/backend.h"
#include "backend/graph.h"

namespace heddle::runtime {

/// Every call comes from the program's thread that caused it, under the runtime's lock.
class Tool {
 public:
  virtual ~Tool() = default;

  /// Around each call of the runtime or driver API that reaches the core.
  virtual void call_began(std::string_view /*function*/) {}
  virtual void call_ended(const Status&) {}
  /// The lock is not held for this one.
  virtual void last_error_read() {}

  /// What the program sees as one allocation, a variable included. `twin` is the address that kernels use for it.
  virtual void allocated(backend::MemoryKind, backend::Address /*address*/, size_t /*bytes*/,
                         backend::Address /*twin*/) {}
  /// `queue` is that of a stream-ordered free. Without one, the device has already been waited for.
  virtual void freed(backend::Address, const backend::Queue* /*queue*/) {}
  /// The allocation that was just announced belongs to a module, as a variable, or to a graph.
  virtual void lent(backend::Address, bool /*is_variable*/) {}
  /// False keeps pools from handing out a freed block again.
  virtual bool allows_reuse() const { return true; }

  /// Device code has been loaded into a context, whether the program holds it or read it at run time.
  virtual void module_loaded(const backend::Image&) {}
  /// The queue is about to get the graph's commands, in the plan's order.
  virtual void graph_launched(const backend::GraphPlan&, const backend::Queue&) {}
};

/// Set before the program's first call of CUDA. Never destroyed.
inline Tool* tool = nullptr;

}  // namespace heddle::runtime
