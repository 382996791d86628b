// What `heddle` does when it is run by the name of one of NVIDIA's tools. docs/nvidia-tools.md lists their flags.
#pragma once

#include <optional>

#include "nvcc/options.h"

namespace heddle::cli {

using nvcc::Arguments;

/// Nothing if no tool has that name. Where programs would run on a GPU, it becomes NVIDIA's tool.
std::optional<Status> stand_in_for(const std::string& name, const Arguments& arguments);

Status ncu(const Arguments& arguments);
Status nsys(const Arguments& arguments);
Status nvprof(const Arguments& arguments);
Status compute_sanitizer(const Arguments& arguments);
Status cuda_gdb(const Arguments& arguments);

}  // namespace heddle::cli
