#include "compiler/simd/row_walks.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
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

constexpr char kRareMark[] = "heddle.rare";

/// Only loads may lie between those of a record.
bool only_loads(const Loop& loop) {
  return loop.getNumBlocks() == 1 && !is_rare(loop) && loop.getHeader()->size() <= kLongestTrip &&
         none_of(*loop.getHeader(), [](Instruction& each) { return each.mayHaveSideEffects(); });
}

SmallVector<Walk> find_walks(const Loop& loop, ScalarEvolution& scalars) {
  SmallVector<Walk> walks;
  for (Instruction& instruction : *loop.getHeader()) {
    auto load = ThreadAccess::of(instruction);
    if (!load || load->space() == Space::Local || load->bytes() > 8) continue;
    SmallVector<const SCEVPredicate*, 1> provided;
    const SCEV* exact = scalars.getSCEV(load->address());
    const auto* address = dyn_cast<SCEVAddRecExpr>(exact);
    if (!address && scalars.hasLoopInvariantBackedgeTakenCount(&loop))
      address = scalars.convertSCEVToAddRecWithPredicates(exact, &loop, provided);
    if (address && address->getLoop() == &loop &&
        address->getStepRecurrence(scalars) == scalars.getConstant(address->getType(), load->bytes()))
      walks.push_back({*load, address->getStart(), provided});
  }
  return walks;
}

/// The unrolled copies of such a counter differ by constants, which is how the fields of a record are found.
Value* own_counter(const Walk& walk, const Loop& loop, SCEVExpander& expander) {
  Instruction* before = loop.getLoopPreheader()->getTerminator();
  IRBuilder<> builder(&loop.getHeader()->front());
  PHINode* address = builder.CreatePHI(walk.start->getType(), 2);
  address->addIncoming(expander.expandCodeFor(walk.start, address->getType(), before), before->getParent());
  builder.SetInsertPoint(loop.getHeader()->getTerminator());
  address->addIncoming(builder.CreateAdd(address, ConstantInt::get(address->getType(), walk.load.bytes())),
                       loop.getHeader());
  return address;
}

/// Lanes for which `condition` holds take the copy. It goes on to the same exit.
void add_rare_copy(const Loop& loop, Value* condition) {
  BasicBlock *trip = loop.getHeader(), *before = loop.getLoopPreheader();
  ValueToValueMapTy copies;
  BasicBlock* copy = CloneBasicBlock(trip, copies, ".rare", trip->getParent());
  copies[trip] = copy;
  remapInstructionsInBlocks(copy, copies);
  mark_as_rare(*copy);
  for (PHINode& phi : loop.getExitBlock()->phis()) {
    Value* result = phi.getIncomingValueForBlock(trip);
    phi.addIncoming(copies.count(result) ? &*copies[result] : result, copy);
  }
  ReplaceInstWithInst(before->getTerminator(), BranchInst::Create(copy, trip, condition));
}

}  // namespace

void mark_as_rare(BasicBlock& loop) {
  loop.getTerminator()->setMetadata(kRareMark, MDNode::get(loop.getContext(), {}));
}

bool is_rare(const Loop& loop) { return loop.getHeader()->getTerminator()->hasMetadata(kRareMark); }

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

bool settle_wrapping_walks(Function& kernel, const Layout& layout) {
  struct Settlement {
    Loop* loop;
    Value* may_wrap;
    SmallVector<std::pair<ThreadAccess, Value*>> addresses;
  };
  Evolution evolution(kernel);
  SCEVExpander expander(evolution.scalars, "row");
  SmallVector<Settlement> settlements;
  size_t copied = 0;
  for (auto& [loop, walks] : find_row_walks(kernel, evolution, layout)) {
    Instruction* before = loop->getLoopPreheader()->getTerminator();
    erase_if(walks,
             [&](const Walk& walk) { return walk.provided.empty() || !expander.isSafeToExpandAt(walk.start, before); });
    if (walks.empty() || !loop->getExitBlock() || copied + loop->getHeader()->size() > kMostInAll ||
        !expander.isSafeToExpandAt(evolution.scalars.getBackedgeTakenCount(loop), before))
      continue;
    copied += loop->getHeader()->size();
    Settlement& settlement = settlements.emplace_back(Settlement{loop});
    SCEVUnionPredicate all({}, evolution.scalars);
    for (const Walk& walk : walks) {
      for (const SCEVPredicate* each : walk.provided) all = all.getUnionWith(each, evolution.scalars);
      settlement.addresses.emplace_back(walk.load, own_counter(walk, *loop, expander));
    }
    settlement.may_wrap = expander.expandCodeForPredicate(&all, before);
  }
  for (const Settlement& settlement : settlements) {
    add_rare_copy(*settlement.loop, settlement.may_wrap);
    for (auto [load, address] : settlement.addresses) load.redirect(address, load.space());
  }
  return !settlements.empty();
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
    SCEVExpander expander(evolution.scalars, "row");
    for (const Walk& walk : walks)
      if (walk.provided.empty() && expander.isSafeToExpandAt(walk.start, loop->getLoopPreheader()->getTerminator()))
        walk.load.redirect(own_counter(walk, *loop, expander), walk.load.space());
    trip->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kMostFields);
  }
  if (unrolled == 0) return false;
  run_passes(kernel, "adce,loop-unroll<O2;runtime;no-partial;no-peeling;no-upperbound>");
  return true;
}

}  // namespace heddle::compiler::simd
