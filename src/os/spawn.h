// Starting another program, from any thread of a process that is not Heddle's own.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/status.h"

namespace heddle::os {

/// Runs `command`, found on PATH, with these descriptors as its standard input, output and error.
Result<pid_t> spawn(const std::vector<std::string>& command, std::initializer_list<int> standard_streams);

/// The child's status. A program that ignores SIGCHLD, or reaps every child itself, leaves none.
std::optional<int> wait_for(pid_t child);

}  // namespace heddle::os
