#pragma once

#include "frontend/child_process.h"

namespace heddle::frontend {

/// Links files of NVVM IR, as text or bitcode, and gives their PTX. Of one whose name ends in `.lazy`, such as
/// libdevice, only what the others use is kept.
PassOutput compile_nvvm_ir(const Arguments& files, const Options& options);

}  // namespace heddle::frontend
