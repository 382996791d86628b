#include "compiler/simd/tune_sweeps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/quick_abi.h"
#include "compiler/run_passes.h"
#include "compiler/simd/interiors.h"
#include "compiler/simd/shorten_sweeps.h"
#include "compiler/simd/traces.h"
#include "compiler/simd/widen_calls.h"

namespace heddle::compiler {
namespace {

// There is no InstCombine: the thread's code has had it, and it would trade masks and 32-bit indices for forms that
// are slower in vectors.
constexpr char kCleanUp[] = "mem2reg,instsimplify,simplifycfg,early-cse<memssa>,adce";
constexpr char kHoist[] = "loop-mssa(licm<allowspeculation>)";
constexpr char kUnroll[] =
    "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,instsimplify,simplifycfg,early-cse<memssa>,adce";
constexpr char kAfterInteriors[] = "early-cse,instsimplify,adce,simplifycfg";
// No SimplifyCFG, which would compute all of a trace's tests and branch once.
constexpr char kAfterTraces[] = "early-cse,adce";

/// LLVM would add the missing preheaders itself, and for each walk all the code that comes after it.
void run_loop_passes(llvm::Function& function, const std::string& pipeline, llvm::TargetMachine& target) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::SmallVector<std::pair<llvm::BasicBlock*, llvm::SmallSetVector<llvm::BasicBlock*, 2>>> ways_in;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopPreheader()) continue;
    auto& [header, sources] = ways_in.emplace_back();
    header = loop->getHeader();
    for (llvm::BasicBlock* source : llvm::predecessors(header))
      if (!loop->contains(source)) sources.insert(source);
  }
  for (auto& [header, sources] : ways_in) llvm::SplitBlockPredecessors(header, sources.getArrayRef(), ".preheader");
  run_passes(function, pipeline, &target);
}

void tune(llvm::Function& function, llvm::TargetMachine& target) {
  run_passes(function, kCleanUp, &target);
  run_loop_passes(function, std::string(kHoist) + "," + kUnroll, target);
  if (function.hasFnAttribute(kOneLaneAttribute)) return simd::shorten_sweeps(function);
  run_loop_passes(function, "loop-simplify,lcssa", target);
  if (simd::copy_interiors(function)) {
    run_passes(function, kAfterInteriors, &target);
    run_loop_passes(function, kHoist, target);
  }
  if (simd::straighten_traces(function)) {
    run_passes(function, kAfterTraces, &target);
    run_loop_passes(function, kHoist, target);
  }
}

}  // namespace

void tune_sweeps(llvm::Module& module, llvm::TargetMachine& target) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    llvm::StringRef name = function->getName();
    if (name == abi::kRunBlocksSymbol || name == abi::kResumeSymbol || simd::is_gang_callee(*function))
      tune(*function, target);
  }
  if (llvm::any_of(module, simd::is_gang_callee)) run_passes(module, "deadargelim");
}

}  // namespace heddle::compiler
