// A kernel may walk memory along `threadIdx.y` or `threadIdx.z`, as first versions often do:
//
//   out[(blockIdx.x * 16 + threadIdx.x) * n + blockIdx.y * 16 + threadIdx.y] = ...
//
// Lanes that count along x then gather and scatter. So the scheduler turns such a block, and calls that axis x.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

struct Turn {
  std::array<uint32_t, 3> block;  ///< Its new shape.
  unsigned grid_axis = 0;         ///< The axis of the grid that has changed places with x.
};

/// Swaps two axes of `threadIdx` if that looks much faster, and those of `blockIdx` too if blocks cannot tell.
///
/// Requires: `normalize`, a kernel that calls no function, and a known shape folded in.
/// Assumes: only a kernel that `needs_whole_warps`, or tells the runtime which thread it is, depends on the order of a
/// block's threads. Such a kernel is turned only if that keeps the order, as in a block of 1 by 128.
/// Only one with atomic or volatile accesses can count on the order in which blocks start.
Turn turn_block(llvm::Function& kernel, const Options& options);

}  // namespace heddle::compiler::simd
