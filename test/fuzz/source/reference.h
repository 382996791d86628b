// Runs a kernel that the host's compiler built, with include/reference_cuda.h standing in for CUDA.
#pragma once

#include "include/launch.h"
#include "support/status.h"

namespace heddle::fuzz {

using ReferenceKernel = void (*)(void** arguments);

/// Blocks run one after another. Their threads take turns, in either order, which only a racy kernel can tell.
Status run_reference(ReferenceKernel kernel, const Launch& launch, void** arguments, bool backwards);

}  // namespace heddle::fuzz
