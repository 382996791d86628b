#include "frontend/host_constants.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>

#include <cfloat>
#include <cmath>
#include <cstdio>

namespace heddle::frontend {
namespace {

using namespace llvm;

Constant* folded(CallInst& call, const TargetLibraryInfo& library) {
  LibFunc function = NotLibFunc;
  library.getLibFunc(call, function);
  bool is_natural = function == LibFunc_logl || call.getIntrinsicID() == Intrinsic::log;
  bool is_binary = function == LibFunc_log2l || call.getIntrinsicID() == Intrinsic::log2;
  auto* constant = is_natural || is_binary ? dyn_cast<ConstantFP>(call.getArgOperand(0)) : nullptr;
  if (!constant || call.isStrictFP() || call.getType()->getFPMantissaWidth() != LDBL_MANT_DIG) return nullptr;
  const APFloat& value = constant->getValueAPF();
  if (!value.isNormal() || value.isNegative()) return nullptr;
  char digits[64];
  value.convertToHexString(digits, 0, false, RoundingMode::NearestTiesToEven);
  long double x = std::strtold(digits, nullptr);
  std::snprintf(digits, sizeof digits, "%La", is_natural ? std::log(x) : std::log2(x));
  return ConstantFP::get(call.getType(), digits);
}

struct FoldLongLogarithms : PassInfoMixin<FoldLongLogarithms> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->getType()->isFloatingPointTy()) continue;
      if (Constant* result = folded(*call, analyses.getResult<TargetLibraryAnalysis>(function))) {
        call->replaceAllUsesWith(result);
        call->eraseFromParent();
        changed = true;
      }
    }
    return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

}  // namespace

void fold_long_logarithms(PassBuilder& builder) {
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(FoldLongLogarithms()); });
}

}  // namespace heddle::frontend
