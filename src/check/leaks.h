#pragma once

#include <span>

#include "abi/check_abi.h"
#include "check/checker.h"

namespace heddle::check {

/// Reports the allocations that no pointer leads to from the program's variables, directly or through other memory.
///
/// `is_stack_live` says that `main` has not returned, as at `exit` or `cudaDeviceReset`. A pointer may then be where it
/// cannot be seen, so a line is reported only if it has lost more than one allocation.
void find_leaks(Checker& checker, std::span<const abi::HostVariable> variables, bool is_stack_live);

}  // namespace heddle::check
