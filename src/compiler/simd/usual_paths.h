// Reads the branch weights by which a gang's code says what nearly always happens.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include <optional>

namespace heddle::compiler::simd {

/// Which way a conditional branch, or a `select` that LLVM has made of one, nearly always goes.
inline std::optional<unsigned> usual_side(const llvm::Instruction& choice) {
  constexpr uint64_t kUsualOdds = 6;  // `LaneBuilder::expect` gives 30 to 1, which falls as LLVM merges branches.
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&choice);
  if (branch ? !branch->isConditional() : !llvm::isa<llvm::SelectInst>(choice)) return std::nullopt;
  uint64_t weights[2] = {0, 0};
  bool is_weighed = llvm::extractBranchWeights(choice, weights[0], weights[1]);
  for (unsigned side : {0, 1})
    if ((branch && llvm::isa<llvm::UnreachableInst>(branch->getSuccessor(1 - side)->getTerminator())) ||
        (is_weighed && weights[side] > kUsualOdds * weights[1 - side]))
      return side;
  return std::nullopt;
}

}  // namespace heddle::compiler::simd
