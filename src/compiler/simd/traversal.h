// The order in which a worker takes gangs, which decides the order in which it walks memory.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/simd/plan.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {

struct Traversal {
  /// Loops in which neighbouring gangs touch neighbouring memory on each trip, and so take their trips in turn,
  /// this many at a time.
  llvm::SmallDenseMap<const llvm::Loop*, unsigned> yielding_loops;
  /// For some loops, and for the code outside them (null), how far beyond a consecutive load this gang or a neighbour
  /// will soon read.
  llvm::SmallDenseMap<const llvm::Loop*, unsigned> prefetched_bytes;
  /// Neighbouring blocks that run together, a row of each at a time.
  unsigned batch = 1;
  /// How far beyond a consecutive load or store a later block will be, or 0 where the CPU keeps ahead by itself.
  unsigned prefetched_elements = 0;
  /// Blocks take runs of memory in turn, and then many steps without it.
  bool prefetches_in_sweeps = false;
  bool may_wait = false;
  /// The runtime may give it `abi::Worker::is_alone`.
  bool may_run_alone = false;
  /// All gangs of a batch are sure to meet the same barriers in the same order.
  bool convergent_barriers = false;
  bool waits_in_engine = false;  ///< See `needs_engine_to_wait`.
};

/// Assumes: threads that do not synchronise may run in any order. Blocks that may wait for each other, or that print or
/// the like, are never batched. A prefetch may name any address, since it cannot fault. The profiler takes a block's
/// events in any order.
Traversal choose_traversal(const Plan& plan, bool is_profiled);

/// Whether a few steps of arithmetic lead from `wanted` to `value`.
bool depends_on(llvm::Value* value, Special wanted);
/// Whether each trip of the loop moves on by the size of the grid.
bool is_grid_stride(const llvm::Loop& loop);

}  // namespace heddle::compiler::simd
