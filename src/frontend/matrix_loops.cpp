#include "frontend/matrix_loops.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Passes/PassBuilder.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

/// It bounds the time to compile for a CPU, and is no measure of speed.
constexpr uint64_t kMostUnrolledProducts = 256;

/// The intrinsic's name, or the inline assembly.
StringRef text_of(const CallBase& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly ? assembly->getAsmString() : call.getCalledOperand()->getName();
}

struct KeepLongMatrixLoops : PassInfoMixin<KeepLongMatrixLoops> {
  static PreservedAnalyses run(Loop& loop, LoopAnalysisManager&, LoopStandardAnalysisResults& results, LPMUpdater&) {
    uint64_t products = 0;
    bool has_barrier = false;
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        StringRef text = isa<CallBase>(instruction) ? text_of(cast<CallBase>(instruction)) : "";
        products += text.contains(".mma.") || text.contains("mma.sync");
        has_barrier |= text.starts_with("llvm.nvvm.barrier");
      }
    }
    if (has_barrier && products * results.SE.getSmallConstantTripCount(&loop) > kMostUnrolledProducts)
      loop.setLoopAlreadyUnrolled();
    return PreservedAnalyses::all();
  }
};

}  // namespace

void keep_long_matrix_loops(PassBuilder& builder) {
  builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager& passes, OptimizationLevel) { passes.addPass(KeepLongMatrixLoops()); });
}

}  // namespace heddle::frontend
