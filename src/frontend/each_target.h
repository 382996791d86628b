// Device code is compiled once for each target, with that target's `__CUDA_ARCH__`.
#pragma once

#include <functional>

#include "frontend/child_process.h"
#include "frontend/device_code.h"
#include "image/code.h"

namespace heddle::frontend {

/// `compile_to_ptx`, for `options.target`. It lists as hollow each kernel that has no effect, for `for_each_target` to
/// compare.
Result<image::Code> compile_to_code(llvm::Module& module, const Options& options, Externals externals, Texts texts);

/// Runs `pass` with each of `options.targets` as `target`. Each run's bytes, and the result's, are
/// `image::write_codes`.
///
/// Only a failure for the CPU's target is an error, or for a stand-in only if every target fails. Any other draws a
/// warning, since Heddle's headers lack some of what code for the newest GPUs uses.
PassOutput for_each_target(const Options& options, const std::function<PassOutput(const Options&)>& pass);

/// The codes in the output of a pass that succeeded.
std::vector<image::Code> codes_in(const PassOutput& output);

}  // namespace heddle::frontend
