// Everything that could make a second build of a program differ from the first.
#pragma once

#include <filesystem>
#include <string>

#include "nvcc/options.h"

namespace heddle::cli {

/// A hash of what is not in a file: the command line, the working folder and the environment.
std::string build_key(const nvcc::Options& options);

/// Flags that make the compilers and the linker list, in `folder`, the files that they read.
nvcc::Arguments flags_to_list_inputs(const std::filesystem::path& folder);

/// The records of nvcc/file_stamps.h for each file in those lists, and for each place where a new file would be found
/// ahead of one of them. Fails if a file changed during the build, or if the places cannot be known.
Result<std::string> stamp_inputs(const nvcc::Options& options, const std::filesystem::path& folder,
                                 std::filesystem::file_time_type build_start);

}  // namespace heddle::cli
