#include "frontend/gpu_tuning.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/CommandLine.h>

#include "compiler/pinned_loads.h"
#include "compiler/run_passes.h"

namespace heddle::frontend {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr const char* kLlvmFlags[] = {
    "heddle-nvcc",
    "-unroll-max-count=4",
    "-unroll-partial-threshold=200",
    // A GPU runs a short guarded piece without a branch, but only if one branch guards it.
    "-jump-is-expensive",
    // NVIDIA's assembler lays out blocks itself, and does better with loops that still end in their test.
    "-disable-block-placement",
};
constexpr char kPasses[] =
    "function(loop-unroll<O3;partial;runtime;no-peeling>,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "simplifycfg<bonus-inst-threshold=4>)";

/// LLVM marks a loop that it has unrolled, and `.pragma "nounroll"` would stop NVIDIA's assembler from going further.
void unroll_loops(Module& module, TargetMachine& machine) {
  auto for_each_end = [&](auto visit) {
    for (Function& function : module)
      for (BasicBlock& block : function) visit(*block.getTerminator());
  };
  SmallPtrSet<MDNode*, 16> programs_own;
  for_each_end([&](Instruction& end) { programs_own.insert(end.getMetadata(LLVMContext::MD_loop)); });
  compiler::PinnedLoads pinned(module);
  compiler::run_passes(module, kPasses, &machine);
  for_each_end([&](Instruction& end) {
    if (!programs_own.contains(end.getMetadata(LLVMContext::MD_loop))) end.setMetadata(LLVMContext::MD_loop, nullptr);
  });
}

void extend_by_sign(ZExtInst& extension) {
  if (!extension.hasNonNeg() || !match(extension.getOperand(0), m_NSWAdd(m_Value(), m_Value()))) return;
  extension.replaceAllUsesWith(new SExtInst(extension.getOperand(0), extension.getType(), "", extension.getIterator()));
  extension.eraseFromParent();
}

void compare_after_step(ICmpInst& comparison) {
  auto* counter = dyn_cast<PHINode>(comparison.getOperand(0));
  const APInt *bound = nullptr, *step = nullptr;
  if (!counter || comparison.isEquality() || !match(comparison.getOperand(1), m_APInt(bound))) return;
  for (Value* incoming : counter->incoming_values()) {
    auto* next = dyn_cast<Instruction>(incoming);
    if (!next || next->getParent() != comparison.getParent() || !next->comesBefore(&comparison) ||
        !match(next, m_Add(m_Specific(counter), m_APInt(step))))
      continue;
    bool overflows = false;
    APInt moved = comparison.isSigned() ? bound->sadd_ov(*step, overflows) : bound->uadd_ov(*step, overflows);
    if (overflows || !(comparison.isSigned() ? next->hasNoSignedWrap() : next->hasNoUnsignedWrap())) continue;
    // The sum's flags speak only for trips that go on. The first may not, with a count at the end of its range.
    auto could_wrap = [&](Value* start) {
      ConstantRange range =
          computeConstantRangeIncludingKnownBits(start, comparison.isSigned(), comparison.getDataLayout());
      return start != next &&
             (comparison.isSigned() ? range.signedAddMayOverflow(*step) : range.unsignedAddMayOverflow(*step)) !=
                 ConstantRange::OverflowResult::NeverOverflows;
    };
    if (any_of(counter->incoming_values(), could_wrap)) continue;
    comparison.setSameSign(false);
    comparison.setOperand(0, next);
    return comparison.setOperand(1, ConstantInt::get(next->getType(), moved));
  }
}

}  // namespace

void tune_for_gpus(Module& module, TargetMachine& machine) {
  cl::ParseCommandLineOptions(std::size(kLlvmFlags), kLlvmFlags);
  unroll_loops(module, machine);
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
        compare_after_step(*comparison);
      else if (auto* extension = dyn_cast<ZExtInst>(&instruction))
        extend_by_sign(*extension);
    }
}

}  // namespace heddle::frontend
