// Last steps of the text for GPUs, which spare registers. No pass of LLVM's may follow, since each would undo them.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::frontend {

/// Where many values would be kept across a barrier that are a few steps from others which are kept anyway, computes
/// them again after it. CUB's radix sort keeps 21 keys, and with their digits and addresses only one block would fit.
/// Assumes nothing: the steps have no effect, and read no memory.
void recompute_after_barriers(llvm::Function& function);

/// LLVM narrows a sum that it knows to be small to 16 bits. A GPU has no such register, and merges halves at each step.
/// Assumes nothing: the low bits of a sum depend on no others.
void widen_short_sums(llvm::Function& function);

}  // namespace heddle::frontend
