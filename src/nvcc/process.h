// Running the programs that a build is made of.
#pragma once

#include <optional>
#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

/// Runs a command to its end. If it fails, the error's code is its exit status, and the message is empty when the
/// program has had the chance to say why.
Status run_process(const Arguments& command);
/// As above, but runs the program at `path`, for which `command[0]` is only a name.
Status run_process(const std::string& path, const Arguments& command);

/// From now on, SIGTERM and SIGHUP go to the command that is running, and to any later one. So the caller sees a
/// failure, and cleans up as after any.
void pass_on_signals();

/// Becomes the program at `path`. Returns only on failure.
Status replace_process(const std::string& path, const Arguments& arguments);

std::optional<std::string> find_on_path(const std::string& name);

/// The word as a POSIX shell must be given it.
std::string shell_quote(const std::string& word);

/// Prints a failure's message after the program's name, and returns the exit status for `status`.
int exit_status(const char* program, const Status& status);

}  // namespace heddle::nvcc
