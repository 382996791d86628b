#include "compiler/simd/tune_sweeps.h"

#include <llvm/IR/Module.h>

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
constexpr char kCleanUp[] =
    "mem2reg,instsimplify,simplifycfg,early-cse<memssa>,adce,loop-mssa(licm<allowspeculation>),"
    "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,instsimplify,simplifycfg,early-cse<memssa>,adce";
constexpr char kAfterInteriors[] = "early-cse,instsimplify,adce,simplifycfg,loop-mssa(licm<allowspeculation>)";
// No SimplifyCFG, which would compute all of a trace's tests and branch once.
constexpr char kAfterTraces[] = "early-cse,adce,loop-mssa(licm<allowspeculation>)";

}  // namespace

void tune_sweeps(llvm::Module& module, llvm::TargetMachine& target) {
  for (llvm::Function* entry : llvm::to_vector(llvm::make_pointer_range(module))) {
    llvm::StringRef name = entry->getName();
    if (name != abi::kRunBlocksSymbol && name != abi::kResumeSymbol && !simd::is_gang_callee(*entry)) continue;
    run_passes(*entry, kCleanUp, &target);
    if (entry->hasFnAttribute(kOneLaneAttribute)) {
      simd::shorten_sweeps(*entry);
      continue;
    }
    run_passes(*entry, "loop-simplify,lcssa");
    if (simd::copy_interiors(*entry)) run_passes(*entry, kAfterInteriors, &target);
    if (simd::straighten_traces(*entry)) run_passes(*entry, kAfterTraces, &target);
  }
  if (llvm::any_of(module, simd::is_gang_callee)) run_passes(module, "deadargelim");
}

}  // namespace heddle::compiler
