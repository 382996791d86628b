// From `-arch`, `-code` and `-gencode` to the targets that device code is compiled for.
#pragma once

#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

Status set_architecture(Options& options, const std::string& value);
Status add_code(Options& options, const std::string& value);
Status add_generated_code(Options& options, const std::string& value);

/// Sets `targets` and `target`, once all flags are read. For `native` it also adds flags that name this machine's GPUs,
/// so that the front end need not ask again, and so that a cache can tell two machines' builds apart.
Status settle_targets(Options& options);

/// Oldest first, and each once.
std::vector<image::Target> sorted_and_merged(std::vector<image::Target> named);

/// The one that the CPU runs, unless `HEDDLE_CPU_ARCH` says otherwise.
const image::Target& cpu_target(const Options& options);
/// The one without which a build fails: the oldest that the CPU could report.
const image::Target& required_target(const Options& options);

/// The version of PTX in which the compiler may choose instructions: 85 for 8.5.
int working_ptx_version(const image::Target& target);

}  // namespace heddle::nvcc
