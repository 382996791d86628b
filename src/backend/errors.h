// In the back ends and the runtime, the code of a failed `Status` is a `cudaError_t`.
#pragma once

#include <driver_types.h>

#include <string>
#include <string_view>

#include "support/status.h"

namespace heddle {

/// A failure that its code explains well enough.
Status fail(cudaError_t code);
inline Status require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  return condition ? Status() : fail(code);
}

/// A failure whose reason is also shown as a hint, since many programs never look at error codes.
Status refuse(cudaError_t code, const std::string& reason);

/// One line on stderr, unless `HEDDLE_QUIET` is set. A loop that repeats a mistake does not repeat the line.
void hint(const std::string& text);
bool hints_are_on();

/// A kernel's name as its author wrote it, in backticks.
std::string quoted_name(std::string_view mangled);

/// Null for a number that is no error code.
const char* error_name(int code);
const char* error_text(int code);

}  // namespace heddle
