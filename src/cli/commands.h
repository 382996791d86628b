// The subcommands of `heddle`. Each gets the arguments after its name.
#pragma once

#include "nvcc/options.h"

namespace heddle::cli {

using nvcc::Arguments;

/// Builds a program, unless the cache has it, and becomes it. The arguments after `--` are the program's.
Status run(const Arguments& arguments);

/// Becomes a command that finds Heddle when it loads libcuda.so.1 or runs nvcc.
Status execute(const Arguments& arguments);

/// Sets the environment that such a command has.
Status take_place_of_driver();

/// Runs a checked program, which it builds first if it is given source files. Fails if there is a finding.
Status check_program(const Arguments& arguments);

/// Runs a program with its kernels counted, and reports how they would use a GPU.
Status profile_program(const Arguments& arguments);
extern const char kProfileOptions[];

Status list_devices(const Arguments& arguments);

/// Says what the machine has, and what to do about what it lacks. Fails if programs cannot run.
Status doctor(const Arguments& arguments);

/// Prints the shell commands that make this Heddle the CUDA toolkit.
Status print_environment(const Arguments& arguments);

/// Prints a `.clangd` file with which an editor reads CUDA files as Heddle does. The arguments are nvcc's flags.
Status print_clangd_configuration(const Arguments& arguments);

}  // namespace heddle::cli
