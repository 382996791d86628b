#include "compiler/simd/row_walks.h"

#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/run_passes.h"
#include "compiler/simd/access_groups.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// In instructions, before unrolling. They bound the time to compile; a longer trip hides its gather anyway.
constexpr size_t kLongestTrip = 64, kMostInAll = 600;

/// Only loads may lie between those of a record.
bool only_loads(const Loop& loop) {
  return loop.getNumBlocks() == 1 && loop.getHeader()->size() <= kLongestTrip &&
         none_of(*loop.getHeader(), [](Instruction& each) { return each.mayHaveSideEffects(); });
}

SmallVector<Walk> find_walks(const Loop& loop, ScalarEvolution& scalars) {
  SmallVector<Walk> walks;
  for (Instruction& instruction : *loop.getHeader()) {
    auto load = ThreadAccess::of(instruction);
    if (!load || load->space() == Space::Local || load->bytes() > 8) continue;
    const auto* address = dyn_cast<SCEVAddRecExpr>(scalars.getSCEV(load->address()));
    if (address && address->getLoop() == &loop &&
        address->getStepRecurrence(scalars) == scalars.getConstant(address->getType(), load->bytes()))
      walks.push_back({*load, address->getStart()});
  }
  return walks;
}

/// The unrolled copies of such a counter differ by constants, which is how the fields of a record are found.
void give_own_counter(const Walk& walk, const Loop& loop, ScalarEvolution& scalars) {
  SCEVExpander expander(scalars, "row");
  Instruction* before = loop.getLoopPreheader()->getTerminator();
  if (!expander.isSafeToExpandAt(walk.start, before)) return;
  IRBuilder<> builder(&loop.getHeader()->front());
  PHINode* address = builder.CreatePHI(walk.start->getType(), 2);
  address->addIncoming(expander.expandCodeFor(walk.start, address->getType(), before), before->getParent());
  builder.SetInsertPoint(loop.getHeader()->getTerminator());
  address->addIncoming(builder.CreateAdd(address, ConstantInt::get(address->getType(), walk.load.bytes())),
                       loop.getHeader());
  walk.load.redirect(address, walk.load.space());
}

}  // namespace

SmallVector<WalkingLoop> find_row_walks(Function& kernel, Evolution& evolution, const Layout& layout) {
  SmallVector<WalkingLoop> found;
  for (Loop* loop : evolution.loops.getLoopsInPreorder()) {
    if (!only_loads(*loop)) continue;
    if (SmallVector<Walk> walks = find_walks(*loop, evolution.scalars); !walks.empty()) found.push_back({loop, walks});
  }
  if (found.empty()) return found;

  BlockOrder order(kernel);
  Plan plan(order, {layout});
  for (auto& [loop, walks] : found)
    erase_if(walks, [&](const Walk& walk) {
      return is_dense(plan.pattern(walk.load.address()), walk.load) || record_bytes(plan, walk.load) == 0;
    });
  erase_if(found, [&](const WalkingLoop& each) {
    return each.walks.empty() || plan.at(order.position(each.loop->getHeader())).diverges;
  });
  return found;
}

bool unroll_row_walks(Function& kernel, const Layout& layout) {
  Evolution evolution(kernel);
  SmallVector<WalkingLoop> candidates = find_row_walks(kernel, evolution, layout);
  if (candidates.empty()) return false;
  size_t unrolled = 0;
  for (Loop* loop : evolution.loops.getLoopsInPreorder()) addStringMetadataToLoop(loop, "llvm.loop.unroll.disable", 1);
  for (auto& [loop, walks] : candidates) {
    BasicBlock* trip = loop->getHeader();
    if (unrolled + trip->size() > kMostInAll) continue;
    unrolled += trip->size();
    for (const Walk& walk : walks) give_own_counter(walk, *loop, evolution.scalars);
    trip->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kMostFields);
  }
  if (unrolled == 0) return false;
  run_passes(kernel, "adce,loop-unroll<O2;runtime;no-partial;no-peeling;no-upperbound>");
  return true;
}

}  // namespace heddle::compiler::simd
