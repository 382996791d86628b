// Tells LLVM what is known of a launch.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Replaces each `Special` that `options.block` decides by its value, and gives the others their ranges.
///   block 256x1x1:   BlockDimX is 256, ThreadY is 0, ThreadX is below 256, Warp is below 8
///
/// Requires: the code runs only in blocks of that shape, and in grids within CUDA's limits.
void fold_block_shape(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
