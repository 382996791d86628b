// The effects of flags.def that check or take apart a value. An error says what was expected.
#pragma once

#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

/// The compute capabilities that `-arch` knows, from retired ones to ones newer than Heddle's device language.
inline constexpr int kKnownArchitectures[] = {10, 11, 12, 13, 20, 21, 30, 32, 35, 37,  50,  52,  53,  60,  61, 62,
                                              70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121};
inline constexpr int kDefaultArchitecture = 75;

/// Splits at commas that are outside quotes and brackets and have no backslash before them.
Arguments split_list(std::string_view text);

Status set_boolean(bool& option, const std::string& value);
Status set_number(int& option, const std::string& value);
Status set_language(Options& options, const std::string& value);
Status set_standard(Options& options, const std::string& value);
Status set_default_stream(Options& options, const std::string& value);
Status set_warning_as_error(Options& options, const std::string& value);
Status set_optimization(Options& options, const std::string& value);
Status set_runtime(Options& options, const std::string& value);
Status add_architecture(Options& options, const std::string& value);
Status add_generated_code(Options& options, const std::string& value);
Status check_code(const std::string& value);
Status check_machine(const std::string& value);
void use_fast_math(Options& options);
void add_host_flags(Options& options, const std::string& value);
void add_linker_flags(Options& options, const std::string& value);

/// Leaves out a folder of NVIDIA's toolkit, which Makefiles name from habit: its files do not mix with Heddle's.
void add_directory(Arguments& directories, const std::string& value);

}  // namespace heddle::nvcc
