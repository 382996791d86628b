// `heddle-kernelc --serve`: compiles kernels for one process, one at a time. See abi/compile_protocol.h.
//
// It saves what a process for each kernel would do again: loading LLVM, parsing the module, and compiling the handlers
// of quick code.
#pragma once

#include "support/status.h"

namespace heddle::compiler {

/// Returns when the client has gone, or has asked for nothing for a while.
Status serve();

}  // namespace heddle::compiler
