// A line of the program, with the calls that led to it.
#pragma once

#include <vector>

#include "support/diagnostic.h"

namespace heddle::check {

/// An inlined call in device code.
struct Call {
  SourcePlace place;
  const Call* outer = nullptr;
};

/// An address in each of a host thread's frames, from the innermost. Only a report turns them into lines.
using HostStack = std::vector<const void*>;

/// What it points to is never freed.
struct Place : SourcePlace {
  const Call* call = nullptr;
  const HostStack* stack = nullptr;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a stack may yet give it a line.
  explicit operator bool() const { return line != 0 || stack; }
};

}  // namespace heddle::check
