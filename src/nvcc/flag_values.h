// The effects of flags.def that check or take apart a value. An error says what was expected.
#pragma once

#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> choices);
std::string without_characters(std::string text, std::string_view unwanted);

/// Splits at commas that are outside quotes and brackets and have no backslash before them.
Arguments split_list(std::string_view text);

Status set_boolean(bool& option, const std::string& value);
Status set_number(int& option, const std::string& value);
Status set_language(Options& options, const std::string& value);
Status set_standard(Options& options, const std::string& value);
Status set_default_stream(Options& options, const std::string& value);
Status set_warning_as_error(Options& options, const std::string& value);
Status set_optimization(Options& options, const std::string& value);
Status set_fast_compile(Options& options, const std::string& value);
Status set_runtime(Options& options, const std::string& value);
Status check_machine(const std::string& value);
void use_fast_math(Options& options);
void add_host_flags(Options& options, const std::string& value);
void add_linker_flags(Options& options, const std::string& value);

/// Leaves out a folder of NVIDIA's toolkit, which Makefiles name from habit: its files do not mix with Heddle's.
void add_directory(Arguments& directories, const std::string& value);

}  // namespace heddle::nvcc
