// Copies and fills of small, well-aligned objects, such as `b[i] = a[i]` of `float4`.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Before optimization: makes the assignment of a local `float4`, `uchar4` or the like one store. LLVM would store only
/// the elements that changed, and that in pieces.
/// Requires: the structure has no padding, and the copy is of all of it, to a place that is aligned to its size.
void keep_vector_stores_whole(llvm::Module& module);

/// After optimization: makes copies 16-byte accesses, as nvcc does. LLVM would move 8 bytes at a time, which doubles a
/// warp's requests.
/// Requires: both sides are known to be aligned to 16 bytes. They may overlap. A volatile copy is left alone.
void widen_small_copies(llvm::Module& module);

}  // namespace heddle::frontend
