// `__cluster_dims__` and `__maxnreg__` reach the IR as annotations. This makes PTX's directives of them.
#pragma once

#include <llvm/IR/Module.h>

#include "support/status.h"

namespace heddle::frontend {

/// Ensures: the module has no annotations left.
Status apply_kernel_annotations(llvm::Module& module, int capability);

}  // namespace heddle::frontend
