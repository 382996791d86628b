// An estimate of the part of shared memory that a load, a store or an `atomicrmw` touches, over all threads.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instruction.h>

namespace heddle::compiler {

/// The address is read as a constant, which is about where its variable starts, plus an index.
struct Footprint {
  /// `barrier_loops` are the headers of the loops that have barriers.
  Footprint(llvm::Instruction& access, const llvm::LoopInfo& loops,
            const llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& barrier_loops);

  bool overlaps(const Footprint& other) const { return start < other.end && other.start < end; }
  /// False where each thread keeps to an element or a record of its own, and where all use one place.
  bool may_be_another_lanes(const Footprint& other) const;

  llvm::Value* address;
  int64_t start = 0;
  int64_t end = 0;
  llvm::SmallVector<llvm::Value*, 2> terms;  ///< Of the index.
  int64_t multiple = 0;                      ///< Divides the index.
  bool is_per_thread = false;
  /// It changes from one barrier to the next, as in double buffering, where reads and writes are apart by design.
  bool rotates = false;
  /// It depends on no data, and not on both the thread and a loop, as the top of a thread's own stack would.
  bool is_plain = true;
};

}  // namespace heddle::compiler
