// Rewrites of address arithmetic, on one thread's code, that let more of it stay scalar in a gang.
#pragma once

#include <cstdint>
#include <utility>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace heddle::compiler::simd {

class Plan;

/// A thread's local memory.
struct Frame {
  int64_t bytes = 0;
  int64_t alignment = 16;
  /// If not 0, no local address escapes, and the gang's frames are interleaved in pieces of this many bytes, so that
  /// `array[k]` with a uniform `k` is one vector access.
  int64_t granule = 0;
};

/// Removes the allocas. In an interleaved frame, `Space::Local` accesses take an offset into the frame. Otherwise
/// they become generic accesses, and `LocalAddress(null)` is the start of the frame.
///
/// Requires: each access is aligned to its size, so that none spans two pieces.
/// Ensures: a local pointer is never null, and keeps its order among the pointers into and just outside its array.
Frame lay_out_frame(llvm::Function& kernel, bool may_interleave = true);

/// Turns `p = start; loop { p += step; }`, with a uniform step, into `start + offset` with a uniform offset.
/// That is exact in wrapping arithmetic. Requires: LCSSA form, so that a lane which leaves early takes its own sum
/// along.
void separate_inductions(const Plan& plan);

/// Computes the offsets into shared and interleaved local memory in 32 bits, where no wrap needs a test.
/// Requires: only the low 32 bits of such an address count. It goes only through operations whose low bits depend on
/// nothing higher, and keeps each cast from a narrower type.
void narrow_offsets(llvm::Function& kernel);

/// Removes what the rewrites left unused, and no branch.
void remove_dead_values(llvm::Function& kernel);

/// `address` as another value plus a constant.
std::pair<llvm::Value*, int64_t> split_constant(llvm::Value* address);

}  // namespace heddle::compiler::simd
