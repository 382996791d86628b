// Gives the races in shared memory that a GPU's timing hides the answer that they have there.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// A GPU's warps leave a barrier together, and the lanes of a warp move together. On a CPU one gang runs all the way to
/// its next barrier before another starts. This holds the first back in three kinds of place:
///
///   total = sums[0];  ...  sums[warp] = next;  __syncthreads();      `Primitive::Yield` before the store
///   bins[t] = 0;  atomicAdd(&bins[in[i]], 1);  __syncthreads();      `Primitive::Yield` before the atomic
///   tile[lane] = x;  y = tile[31 - lane];                            `Primitive::ActiveMask` before the load
///
/// Neither changes the result of a program that has no race, and `heddle check` reports the race all the same. So which
/// accesses may meet is only estimated, to spare correct programs the cost.
///
/// Requires: cleaned-up thread IR. Accesses through generic pointers, or in two functions, are not seen.
void keep_abreast(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
