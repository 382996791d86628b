// Memory faults, in a process whose program may have handlers of its own.
#pragma once

#include <cstdint>
#include <optional>

namespace heddle::os {

struct MemoryFault {
  std::optional<uintptr_t> address;  ///< x86 does not report one that is outside the address space.
  void* context;

  /// For a handler that leaves by a jump. Leaving this to `sigsetjmp` would cost a system call each time.
  void unblock_signals() const;
};

/// Runs in a signal handler. True repeats the instruction, and false passes the fault on to the program's handler.
using FaultHandler = bool (*)(const MemoryFault&);

/// Puts the process's one `FaultHandler` ahead of whatever handler the program has by now. Test frameworks set and
/// restore theirs at any time, so call this before each piece of work that may fault. That costs one system call.
void handle_faults_first(FaultHandler handler);

/// Has `last_words` called when a memory fault or `abort` is about to end the process, unless the program handles
/// those itself. `address` is that of a memory fault, or 0.
void before_crash(void (*last_words)(uintptr_t address));

}  // namespace heddle::os
