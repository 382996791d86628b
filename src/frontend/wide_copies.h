// Copies and fills of small, well-aligned objects, such as `b[i] = a[i]` of `float4`.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Before optimization: makes the assignment of a local `float4`, `uchar4` or the like one store. LLVM would store only
/// the elements that changed, and that in pieces.
void keep_vector_stores_whole(llvm::Module& module);

/// After optimization: makes copies 16-byte accesses, as nvcc does. LLVM would move 8 bytes at a time, which doubles a
/// warp's requests.
void widen_small_copies(llvm::Module& module);

}  // namespace heddle::frontend
