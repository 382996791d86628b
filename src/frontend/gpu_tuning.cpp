#include "frontend/gpu_tuning.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/evolution.h"
#include "compiler/pinned_loads.h"
#include "compiler/run_passes.h"
#include "frontend/device_limits.h"
#include "frontend/gpu_registers.h"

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
// InstCombine leaves unrolled copies of a product that differ only in flags, and each would get an address of its own.
const std::string kCleanUp =
    "instcombine<no-verify-fixpoint>,early-cse,loop-mssa(licm),simplifycfg<bonus-inst-threshold=4>";

/// The loads that a thread should have in flight, which is what nvcc reaches in a sum down a column and in a plain
/// product of matrices, and the most instructions to spend on that.
constexpr unsigned kLoadsInFlight = 64, kLongestLoop = 600;

/// How many times over a loop should be unrolled again. Only one that does nothing but load and compute gains.
unsigned further_unrolling(const Loop& loop, ScalarEvolution& evolution) {
  unsigned loads = 0, size = 0;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) {
      if (instruction.mayHaveSideEffects()) return 1;
      auto* load = dyn_cast<LoadInst>(&instruction);
      loads += load && !is_contained({kSharedSpace, kConstantSpace}, load->getPointerAddressSpace());
      size++;
    }
  // A grid-stride loop often takes one trip, and would first divide to count them.
  auto is_dear = [](const SCEV* term) { return isa<SCEVUDivExpr>(term) && !isa<SCEVConstant>(term->operands()[1]); };
  const SCEV* trips = evolution.getBackedgeTakenCount(&loop);
  if (loads == 0 || loop.getNumBlocks() > 1 || isa<SCEVCouldNotCompute>(trips) || SCEVExprContains(trips, is_dear))
    return 1;
  unsigned count =
      std::min({kLoadsInFlight / loads, kLongestLoop / size, evolution.getSmallConstantTripCount(&loop) ? 16U : 4U});
  // That leaves out the loop for the trips that the first unrolling left over.
  unsigned most_trips = evolution.getSmallConstantMaxTripCount(&loop);
  return most_trips != 0 && most_trips < 2 * count ? 1 : bit_floor(count);
}

/// In two steps, so that a loop of few trips still has four at a time. Returns whether any loop is marked.
bool mark_for_further_unrolling(Function& function) {
  compiler::Evolution analyses(function);
  bool marked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    unsigned count = further_unrolling(*loop, analyses.scalars);
    if (count < 2) continue;
    loop->setLoopID(nullptr);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    marked = true;
  }
  return marked;
}

/// LLVM marks a loop that it has unrolled, and `.pragma "nounroll"` would stop NVIDIA's assembler from going further.
void unroll_loops(Module& module, TargetMachine& machine) {
  auto for_each_end = [&](auto visit) {
    for (Function& function : module)
      for (BasicBlock& block : function) visit(*block.getTerminator());
  };
  SmallPtrSet<MDNode*, 16> programs_own;
  for_each_end([&](Instruction& end) { programs_own.insert(end.getMetadata(LLVMContext::MD_loop)); });
  compiler::PinnedLoads pinned(module);
  compiler::run_passes(
      module, "function(early-cse,simplifycfg,loop-unroll<O3;partial;runtime;no-peeling>," + kCleanUp + ")", &machine);
  for (Function& function : module)
    if (!function.isDeclaration() && mark_for_further_unrolling(function))
      compiler::run_passes(function, "loop-unroll<O3;no-partial;no-runtime;no-peeling>," + kCleanUp, &machine);
  for_each_end([&](Instruction& end) {
    if (!programs_own.contains(end.getMetadata(LLVMContext::MD_loop))) end.setMetadata(LLVMContext::MD_loop, nullptr);
  });
}

/// clang takes all inline assembly to be convergent, which forbids a loop for the trips that unrolling leaves over.
void free_plain_assembly(CallInst& call) {
  auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  auto is_in_text = [&](StringRef word) { return assembly->getAsmString().contains(word); };
  if (assembly && !assembly->hasSideEffects() && call.doesNotAccessMemory() &&
      none_of(ArrayRef<StringRef>{"sync", "bar", "activemask", "shfl", "vote"}, is_in_text))
    call.setNotConvergent();
}

/// In `if (y < h && x < w) sum += a[..]`, LLVM often keeps a branch for each test, with a little arithmetic between.
/// A GPU then waits for each load in turn, where under one predicate it would start them all.
void flatten_guards(Function& function) {
  constexpr size_t kLongestTest = 10;
  auto is_cheap = [](Instruction& each) {
    return isa<BinaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst>(each) && !each.isIntDivRem() &&
           !each.getType()->isFloatingPointTy() && isSafeToSpeculativelyExecute(&each);
  };
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (BasicBlock* block : post_order(&function)) {
    BasicBlock* before = block->getSinglePredecessor();
    if (!before || loops.getLoopFor(before) != loops.getLoopFor(block) || block->size() > kLongestTest ||
        block->size() == 1 || !all_of(drop_end(*block), is_cheap))
      continue;
    before->splice(before->getTerminator()->getIterator(), block, block->begin(),
                   block->getTerminator()->getIterator());
  }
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

/// Makes addresses in shared, constant and local memory take one register. LLVM then aborts on the address of a device
/// function's parameter, so this is only for a module with no calls and with frames of a fixed size.
void shorten_pointers(Module& module) {
  auto is_dynamic = [](Instruction& each) { return isa<AllocaInst>(each) && !cast<AllocaInst>(each).isStaticAlloca(); };
  bool is_flat = all_of(module, [&](Function& function) {
    if (function.isDeclaration()) return function.isIntrinsic() || function.use_empty();
    return function.getCallingConv() == CallingConv::PTX_Kernel && none_of(instructions(function), is_dynamic);
  });
  const char* flags[] = {kLlvmFlags[0], is_flat ? "-nvptx-short-ptr=true" : "-nvptx-short-ptr=false"};
  cl::ParseCommandLineOptions(std::size(flags), flags);
  if (is_flat) module.setDataLayout(module.getTargetTriple().computeDataLayout("shortptr"));
}

}  // namespace

void tune_for_gpus(Module& module, TargetMachine& machine) {
  cl::ParseCommandLineOptions(std::size(kLlvmFlags), kLlvmFlags);
  shorten_pointers(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    flatten_guards(function);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) free_plain_assembly(*call);
  }
  unroll_loops(module, machine);
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
        compare_after_step(*comparison);
      else if (auto* extension = dyn_cast<ZExtInst>(&instruction))
        extend_by_sign(*extension);
    }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    widen_short_sums(function);
    recompute_after_barriers(function);
  }
}

}  // namespace heddle::frontend
