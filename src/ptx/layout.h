// Places each kernel's parameters and shared variables.
#pragma once

#include "ptx/module.h"

namespace heddle::ptx {

/// Fills in the offsets and sizes of `Function` that are "of a kernel".
void lay_out_kernels(Module& module);

}  // namespace heddle::ptx
