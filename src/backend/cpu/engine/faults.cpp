// The fortified longjmp refuses to leave a fiber whose stack lies above the thread's own.
#undef _FORTIFY_SOURCE

#include "backend/cpu/engine/faults.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>

namespace heddle::cpu {
namespace {

struct Guard {
  sigjmp_buf landing;
  Abandonment why;
};

// The initial-exec model never allocates, so a signal handler may use it.
[[gnu::tls_model("initial-exec")]] thread_local Guard* innermost_guard = nullptr;

std::atomic<void (*)(const void*)> explain_host_fault;
struct sigaction earlier_segv_action, earlier_bus_action;

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = signal == SIGSEGV ? earlier_segv_action : earlier_bus_action;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    if (info->si_code <= 0) raise(signal);  // A real fault happens again on return.
  } else if (earlier.sa_flags & SA_SIGINFO) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

void on_memory_fault(int signal, siginfo_t* info, void* context) {
  bool sent_by_process = info->si_code <= 0;
  if (innermost_guard && !sent_by_process) {
    Abandonment why{.fault = Fault::IllegalAddress};
    // x86 does not report an address that is outside the address space.
    if (info->si_code != SI_KERNEL) why.address = reinterpret_cast<uintptr_t>(info->si_addr);
    // Leaving the signal mask to sigsetjmp would put a system call in every launch.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
    abandon_kernel(why);
  }
  if (auto* explain = explain_host_fault.load(); explain && !sent_by_process) explain(info->si_addr);
  pass_on(signal, info, context);
}

void install_handler() {
  [[maybe_unused]] static const bool installed = [] {
    struct sigaction action = {};
    action.sa_sigaction = on_memory_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_segv_action);
    sigaction(SIGBUS, &action, &earlier_bus_action);
    return true;
  }();
}

}  // namespace

void catch_memory_faults(void (*explain)(const void*)) {
  explain_host_fault = explain;
  install_handler();
}

std::optional<Abandonment> run_guarded(void (*body)(void*), void* argument) {
  install_handler();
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

bool is_readable(uintptr_t address) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  bool readable = syscall(SYS_write, ends[1], address, 1) == 1;  // Not `write`, which sanitizers check.
  close(ends[0]);
  close(ends[1]);
  return readable;
}

}  // namespace heddle::cpu
