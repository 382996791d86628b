// The fortified longjmp refuses to leave a fiber whose stack lies above the thread's own.
#undef _FORTIFY_SOURCE

#include "backend/cpu/engine/faults.h"

#include <atomic>
#include <csetjmp>

#include "backend/cpu/engine/machine.h"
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

void catch_faults_of_launch() {
  // On an EPYC the system call took as long as the rest of an empty launch and its synchronisation, 0.5 µs. A test
  // framework takes longer than the window to go from one test to the next.
  constexpr int64_t kWindowNanoseconds = 4'000, kLongestGapInALoop = 20'000;
  constexpr uint64_t kLaunchesOfALoop = 100;
  static thread_local int64_t launched_at = 0, looked_at = 0;
  static thread_local uint64_t launches = 0;
  int64_t now = now_nanoseconds();
  if (now - std::exchange(launched_at, now) > kLongestGapInALoop) launches = 0;
  if (++launches > kLaunchesOfALoop && now - looked_at < kWindowNanoseconds) return;
  catch_memory_faults();
  looked_at = now;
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
