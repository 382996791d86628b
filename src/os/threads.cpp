#include "os/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

namespace heddle::os {

bool start_thread(const char* name, void (*main)(void*), void* argument) {
  sigset_t blocked, earlier;
  sigfillset(&blocked);
  for (int own : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF}) sigdelset(&blocked, own);
  pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
  bool has_started = true;
  try {
    std::thread thread(main, argument);
    pthread_setname_np(thread.native_handle(), name);
    thread.detach();
  } catch (const std::system_error&) {
    has_started = false;
  }
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  return has_started;
}

void sleep_while(std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void wake_sleepers(std::atomic<uint32_t>* word, unsigned count) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count); }

int thread_id() { return int(syscall(SYS_gettid)); }

bool is_on_own_stack(const void* address) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(lowest) < bytes;
}

}  // namespace heddle::os
