// How a worker leaves a kernel that cannot go on, from any depth and from any fiber.
#pragma once

#include <cstdint>
#include <optional>

#include "backend/cpu/engine.h"

namespace heddle::cpu {

struct Abandonment {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
  Fault fault{};                     ///< None if the reason has been recorded elsewhere.
  std::optional<uintptr_t> address;  ///< Of an illegal access, as the CPU saw it.
};

/// `catch_memory_faults`, before a launch. Assumes: a program that has just made many launches in a tight loop does not
/// set a handler and launch a kernel that faults within the next few microseconds.
void catch_faults_of_launch();

/// Calls `body(argument)`, and says why if it was abandoned or hit a memory fault. Either skips the destructors of
/// everything that `body` has on the stack. Requires `catch_memory_faults`.
std::optional<Abandonment> run_guarded(void (*body)(void*), void* argument);

/// Makes the calling thread's innermost `run_guarded` return.
[[noreturn]] void abandon_kernel(Abandonment why);

/// Whether host code could read the byte at `address`.
bool is_readable(uintptr_t address);

}  // namespace heddle::cpu
