#include "compiler/choose_tier.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Module.h>

#include "compiler/simd/widen_calls.h"

namespace heddle::compiler {
namespace {

/// About what the handlers of a first quick kernel take to compile.
constexpr uint64_t kBriefTuningMicroseconds = 25'000;

bool is_recursive(llvm::Module& module) {
  if (llvm::any_of(module, simd::is_gang_callee)) return true;
  llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component)
    if (component.hasCycle()) return true;
  return false;
}

}  // namespace

Tier choose_tier(llvm::Module& module, const Options& options) {
  if (options.tier == Tier::Tuned || options.resume || options.debug || is_recursive(module)) return Tier::Tuned;
  bool is_brief = estimate_tuning_microseconds(module) <= kBriefTuningMicroseconds;
  return options.tier == Tier::First && is_brief ? Tier::Tuned : Tier::Quick;
}

// CUB's device-wide kernels took 32 to 170 microseconds for each instruction on a Zen 5, and most about 60. The square
// is for a flash attention of 190,000 instructions, which took 13 s.
uint64_t estimate_tuning_microseconds(const llvm::Module& module) {
  uint64_t size = module.getInstructionCount();
  return 60 * size + size * size / 10000;
}

}  // namespace heddle::compiler
