#include "frontend/local_callees.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

constexpr const char* kThresholdAttribute = "function-inline-threshold";
/// A few thousand PTX instructions, where LLVM stops at a few hundred.
constexpr const char* kThreshold = "50000";

bool is_handed_a_local(const CallBase& call) {
  return any_of(call.args(), [&](const Value* argument) {
    const Value* object = getUnderlyingObject(argument);
    bool is_passed_on = isa<Argument>(object) && call.getCaller()->hasFnAttribute(kThresholdAttribute);
    return argument->getType()->isPointerTy() && (isa<AllocaInst>(object) || is_passed_on);
  });
}

struct MarkCalleesOfLocals : PassInfoMixin<MarkCalleesOfLocals> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager&) {
    SmallVector<Function*> callers(make_pointer_range(module));
    while (!callers.empty()) {
      for (Instruction& instruction : instructions(callers.pop_back_val())) {
        auto* call = dyn_cast<CallBase>(&instruction);
        Function* callee = call ? call->getCalledFunction() : nullptr;
        if (!callee || callee->isDeclaration() || callee->hasFnAttribute(kThresholdAttribute) ||
            !is_handed_a_local(*call))
          continue;
        callee->addFnAttr(kThresholdAttribute, kThreshold);
        callers.push_back(callee);
      }
    }
    return PreservedAnalyses::all();
  }
};

}  // namespace

void inline_callees_of_locals(PassBuilder& builder) {
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) { passes.addPass(MarkCalleesOfLocals()); });
}

}  // namespace heddle::frontend
