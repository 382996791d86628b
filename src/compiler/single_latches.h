// A place for what must happen once on each trip of a loop.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <vector>

namespace heddle::compiler {

/// Routes all back edges of each of `loops` through one new block, and returns those blocks.
/// The `CycleInfo` that the loops belong to is out of date afterwards.
inline std::vector<llvm::BasicBlock*> add_single_latches(llvm::ArrayRef<const llvm::Cycle*> loops) {
  std::vector<llvm::BasicBlock*> latches;
  for (const llvm::Cycle* loop : loops) {
    llvm::SmallSetVector<llvm::BasicBlock*, 4> sources;
    for (llvm::BasicBlock* source : llvm::predecessors(loop->getHeader()))
      if (loop->contains(source)) sources.insert(source);
    llvm::BasicBlock* latch = llvm::SplitBlockPredecessors(loop->getHeader(), sources.getArrayRef(), ".latch");
    latch->moveAfter(sources.front());
    latch->getTerminator()->setDebugLoc(sources.front()->getTerminator()->getDebugLoc());
    latches.push_back(latch);
  }
  return latches;
}

}  // namespace heddle::compiler
