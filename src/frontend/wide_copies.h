// Copies and fills of small objects that are aligned to 16 bytes, such as `b[i] = a[i]` of `float4`.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Makes them 16-byte accesses, as nvcc does. LLVM would move 8 bytes at a time, which doubles a warp's requests.
void widen_small_copies(llvm::Module& module);

}  // namespace heddle::frontend
