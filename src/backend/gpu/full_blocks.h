// A block of 1,024 threads may have 64 registers for each. The driver gives a kernel with no launch bounds as many as
// it likes, and more for Heddle's PTX than it might for nvcc's, so a launch that nvcc's code fits could fail. Such a
// kernel gets a twin with that bound, which takes the launches that it cannot.
//
// The twin must be in the same module, to see the same variables.
#pragma once

#include <string>
#include <string_view>

#include "ptx/module.h"

namespace heddle::gpu {

/// Only a kernel that LLVM wrote and that says nothing of its blocks. Other PTX has the registers that its author saw.
bool may_need_twin(std::string_view ptx, const ptx::Function& function);

std::string twin_name(const ptx::Function& kernel);

/// PTX to add to the end of the module. None for a kernel with `wgmma` or `setmaxnreg`, whose registers cannot spill.
std::string twin_text(std::string_view ptx, const ptx::Function& kernel);

}  // namespace heddle::gpu
