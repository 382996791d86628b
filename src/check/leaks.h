#pragma once

#include <span>

#include "abi/check_abi.h"
#include "check/checker.h"

namespace heddle::check {

enum class Ending : uint8_t {
  MainReturned,  ///< Its own variables are among those given.
  MainUnseen,    ///< It has returned, but was not checked.
  StackIsLive,   ///< As at `exit` or `cudaDeviceReset`.
};

/// Reports the allocations that no pointer leads to from the program's variables, directly or through other memory.
/// After `main`, one note tells of the others that were never freed.
///
/// Unless `main` was seen to return, a pointer may be where it cannot be seen. A line is then reported only if it has
/// lost more than one allocation.
void find_leaks(Checker& checker, std::span<const abi::HostVariable> variables, Ending ending);

}  // namespace heddle::check
