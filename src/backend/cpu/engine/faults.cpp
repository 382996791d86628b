// The fortified longjmp refuses to leave a fiber whose stack lies above the thread's own.
#undef _FORTIFY_SOURCE

#include "backend/cpu/engine/faults.h"

#include <atomic>
#include <csetjmp>

#include "os/memory.h"
#include "os/signals.h"

namespace heddle::cpu {
namespace {

struct Guard {
  sigjmp_buf landing;
  Abandonment why;
};

// The initial-exec model never allocates, so a signal handler may use it.
[[gnu::tls_model("initial-exec")]] thread_local Guard* innermost_guard = nullptr;

std::atomic<FaultAdvisor*> fault_advisor;

bool on_memory_fault(const os::MemoryFault& fault) {
  FaultAdvisor* advisor = fault.address ? fault_advisor.load() : nullptr;
  if (advisor && advisor->repair(*fault.address)) return true;
  if (innermost_guard) {
    fault.unblock_signals();
    abandon_kernel({.fault = Fault::IllegalAddress, .address = fault.address});
  }
  if (advisor) advisor->explain(*fault.address);
  return false;
}

}  // namespace

void catch_memory_faults(FaultAdvisor* advisor) {
  if (advisor) fault_advisor = advisor;
  os::handle_faults_first(on_memory_fault);
}

std::optional<Abandonment> run_guarded(void (*body)(void*), void* argument) {
  Guard guard;
  Guard* const outer = innermost_guard;
  if (sigsetjmp(guard.landing, 0)) {
    return std::exchange(innermost_guard, outer)->why;
  }
  innermost_guard = &guard;
  body(argument);
  innermost_guard = outer;
  return std::nullopt;
}

void abandon_kernel(Abandonment why) {
  innermost_guard->why = why;
  siglongjmp(innermost_guard->landing, 1);
}

bool is_readable(uintptr_t address) { return os::is_readable(reinterpret_cast<const void*>(address)); }

}  // namespace heddle::cpu
