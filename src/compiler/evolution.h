#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

/// LLVM's ScalarEvolution of a function, with the analyses that it rests on.
struct Evolution {
  explicit Evolution(llvm::Function& function)
      : library(function.getParent()->getTargetTriple()),
        library_info(library),
        assumptions(function),
        dominators(function),
        loops(dominators),
        scalars(function, library_info, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfoImpl library;
  llvm::TargetLibraryInfo library_info;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution scalars;
};

}  // namespace heddle::compiler
