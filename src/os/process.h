// This process, as the system knows it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace heddle::os {

/// Empty if the system does not say.
std::filesystem::path own_program();

/// A path that opens what a descriptor of this process, or of another, has open.
std::string descriptor_path(int file);
std::string descriptor_path(int file, pid_t process);

/// For a forked child that is of no use once its parent has gone.
void die_with_parent();

/// Like `std::atexit`, but the function is told the exit status.
void at_exit(void (*function)(int status));

}  // namespace heddle::os
