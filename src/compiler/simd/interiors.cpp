// For a loop whose gang reads `a[i]` under a mask:
//
//   loop:  x = i <= last && mask == all ? load : slow        head:  if (mask == all && (safe = last - i + 1) > 0) {
//          ...                                         ->             do { x = load; ... } while (--safe && mask ==
//          all) i++                                                        goto head
//                                                                   }
//                                                                   one trip of the loop on the left; goto head
//
// So the copy is entered again after an edge, as when an index has gone round a ring. It is simplified in order, since
// one test that is settled makes constants of the masks that the next ones read.
#include "compiler/simd/interiors.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/simd/safe_trips.h"
#include "compiler/simd/usual_paths.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// In instructions, to bound the time to compile.
constexpr size_t kLargestLoop = 4000, kMostCopied = 8000, kLargestFunction = 20000;
/// The count of safe trips is itself a test.
constexpr unsigned kFewestTests = 2;

using Blocks = SmallSetVector<BasicBlock*, 16>;

/// The blocks that `start` leads to, where a branch that `side` knows takes only that.
Blocks reach(BasicBlock* start, function_ref<bool(BasicBlock*)> is_within,
             function_ref<std::optional<unsigned>(const Instruction&)> side) {
  Blocks reached;
  reached.insert(start);
  for (size_t next = 0; next < reached.size(); next++) {
    Instruction* end = reached[next]->getTerminator();
    std::optional<unsigned> only = side(*end);
    for (unsigned index = 0; index < end->getNumSuccessors(); index++)
      if (only.value_or(index) == index && is_within(end->getSuccessor(index)))
        reached.insert(end->getSuccessor(index));
  }
  return reached;
}

std::optional<unsigned> settled_side(const Instruction& end) {
  ConstantInt* known = nullptr;
  return match(&end, m_Br(m_ConstantInt(known), m_BasicBlock(), m_BasicBlock())) ? std::optional(known->isZero())
                                                                                 : std::nullopt;
}

class Interior {
 public:
  /// Copies the loop. Nothing leads to the copy yet.
  Interior(Loop& loop, LoopInfo& loops)
      : head_(*loop.getHeader()), latch_(*loop.getLoopLatch()), ahead_(new_block()), again_(new_block()) {
    LoopBlocksRPO order(&loop);
    order.perform(&loops);
    for (BasicBlock* block : order) {
      originals_.push_back(block);
      copies_[block] = order_.emplace_back(CloneBasicBlock(block, copies_, ".interior", head_.getParent()));
    }
    remapInstructionsInBlocks(order_, copies_);
    blocks_.insert_range(order_);
    auto* latch = cast<BasicBlock>(copies_[&latch_]);
    latch->getTerminator()->replaceSuccessorWith(header(), again_);
    for (BasicBlock* block : {ahead_, again_}) BranchInst::Create(header(), block);
    for (auto [phi, original] : zip_equal(header()->phis(), head_.phis())) {
      phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) != latch; });
      phi.setIncomingBlock(0, again_);
      phi.addIncoming(&original, ahead_);
    }
    // The copy's phis read what leaves the loop as it is simplified.
    for (auto [original, copy] : zip_equal(originals_, order_))
      for (BasicBlock* exit : successors(original))
        if (!loop.contains(exit))
          for (PHINode& phi : exit->phis()) phi.addIncoming(copy_of(phi.getIncomingValueForBlock(original)), copy);
  }

  /// Leaves an unreachable copy, or else one that runs.
  bool run() {
    SafeTrips trips(blocks_, *header(), *ahead_);
    for (size_t known = SIZE_MAX; known != constants_.size();) {
      known = constants_.size();
      settle_tests(trips);
    }
    if (settled_ < kFewestTests) return false;
    install(trips);
    return true;
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(head_.getContext(), "interior", head_.getParent()); }
  BasicBlock* header() const { return order_.front(); }
  Value* copy_of(Value* value) const { return copies_.count(value) ? &*copies_.lookup(value) : value; }

  Blocks live_blocks() const {
    return reach(header(), [&](BasicBlock* block) { return blocks_.contains(block); }, settled_side);
  }

  void settle_tests(SafeTrips& trips) {
    Blocks live = live_blocks();
    for (BasicBlock* block : order_) {
      if (!live.contains(block)) continue;
      for (Instruction& instruction : *block) {
        bool is_dead = instruction.use_empty() && !instruction.isTerminator();
        if (is_dead || as_phi_of_copy(&instruction)) continue;
        if (std::optional<unsigned> side = usual_side(instruction))
          settle(instruction.getOperand(0), *side == 0, trips);
        auto* phi = dyn_cast<PHINode>(&instruction);
        Value* simpler = phi ? only_incoming(*phi, live) : simplified(&instruction);
        if (simpler && simpler != &instruction) instruction.replaceAllUsesWith(simpler);
      }
      if (settled_side(*block->getTerminator())) live = live_blocks();
    }
  }

  static Value* only_incoming(PHINode& phi, const Blocks& live) {
    Value* only = nullptr;
    for (auto [value, source] : zip_equal(phi.incoming_values(), phi.blocks())) {
      std::optional<unsigned> side = settled_side(*source->getTerminator());
      if (!live.contains(source) || (side && source->getTerminator()->getSuccessor(*side) != phi.getParent())) continue;
      if (only && only != value) return nullptr;
      only = value;
    }
    return only;
  }

  static Value* simplified(Value* value) {
    auto* logic = dyn_cast<Instruction>(value);
    Value* simpler = logic && !isa<PHINode>(logic) && !logic->getType()->isVoidTy()
                         ? simplifyInstruction(logic, logic->getDataLayout())
                         : nullptr;
    return simpler ? simpler : value;
  }

  /// Makes constants of the parts of `condition` that can be counted.
  void settle(Value* condition, bool wanted, SafeTrips& trips) {
    if (isa<Constant>(condition) || condition->getType()->isVectorTy()) return;
    Value *left = nullptr, *right = nullptr;
    ConstantInt *outcome = ConstantInt::getBool(head_.getContext(), wanted), *constant = nullptr;
    bool is_in_copy = isa<Instruction>(condition) && blocks_.contains(cast<Instruction>(condition)->getParent());
    if (is_in_copy && match(condition, m_Not(m_Value(left)))) {
      settle(left, !wanted, trips);
    } else if (is_in_copy && (wanted ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                                     : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))) {
      settle(left, wanted, trips);
      settle(right, wanted, trips);
    } else if (is_in_copy &&
               match(condition, m_SpecificICmp(wanted ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, m_Value(left),
                                               m_ConstantInt(constant))) &&
               may_stay(left)) {
      assume(left, constant);
    } else if (may_stay(condition)) {
      assume(condition, outcome);
    } else if (trips.require(condition, wanted)) {
      settled_++;
      return replace_in_copy(condition, outcome);
    }
    if (Value* simpler = simplified(condition); is_in_copy && simpler != condition)
      condition->replaceAllUsesWith(simpler);
  }

  /// Whether it is from outside the loop, or is a mask or a guard that goes round with it.
  bool may_stay(Value* value) const {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return isa<Argument>(value);
    return !blocks_.contains(instruction->getParent()) || (isa<PHINode>(value) && instruction->getParent() == header());
  }

  void assume(Value* value, Constant* constant) {
    settled_ += constants_.insert({value, constant}).second;
    replace_in_copy(value, constants_[value]);
  }

  void replace_in_copy(Value* value, Constant* constant) {
    if (isa<Instruction>(value) && blocks_.contains(cast<Instruction>(value)->getParent()))
      return value->replaceAllUsesWith(constant);
    value->replaceUsesWithIf(constant, [&](Use& use) {
      auto* user = cast<Instruction>(use.getUser());
      return blocks_.contains(user->getParent());
    });
  }

  PHINode* as_phi_of_copy(Value* value) const {
    auto* phi = dyn_cast<PHINode>(value);
    return phi && phi->getParent() == header() ? phi : nullptr;
  }

  void install(const SafeTrips& trips) {
    BasicBlock* edge = head_.splitBasicBlock(head_.getFirstNonPHIIt(), "edge");
    for (BasicBlock* block : {&head_, ahead_, again_}) block->getTerminator()->eraseFromParent();
    MDNode* likely = MDBuilder(head_.getContext()).createLikelyBranchWeights();
    IRBuilder<> before(&head_), entering(ahead_), after(again_);
    PHINode* left = PHINode::Create(after.getInt64Ty(), 2, "safe", header()->begin());
    left->addIncoming(trips.count(), ahead_);
    left->addIncoming(after.CreateSub(left, after.getInt64(1)), again_);
    Value *enters = before.getTrue(), *stays = after.CreateIsNotNull(left->getIncomingValue(1));
    auto stay_if = [&](PHINode* phi, Value* expected) {
      stays = after.CreateAnd(stays,
                              after.CreateFreeze(after.CreateICmpEQ(phi->getIncomingValueForBlock(again_), expected)));
    };
    for (auto [value, constant] : constants_) {
      PHINode* phi = as_phi_of_copy(value);
      Value* first = before.CreateFreeze(phi ? phi->getIncomingValueForBlock(ahead_) : value);
      enters = before.CreateAnd(before.CreateICmpEQ(first, constant), enters);
      if (phi) stay_if(phi, constant);
    }
    for (const auto& [phi, step] : trips.steps())
      stay_if(phi,
              after.CreateAdd(constants_.count(phi) ? constants_[phi] : static_cast<Value*>(phi), after.getInt(step)));
    before.CreateCondBr(enters, ahead_, edge, likely);
    entering.CreateCondBr(entering.CreateIsNotNull(trips.count()), header(), edge, likely);
    after.CreateCondBr(stays, header(), &head_);
    for (auto [phi, original] : zip_equal(drop_begin(header()->phis()), head_.phis()))
      original.addIncoming(phi.getIncomingValueForBlock(again_), again_);
  }

  BasicBlock &head_, &latch_;
  BasicBlock *ahead_, *again_;  ///< Where trips are counted, and the copy's latch.
  SmallVector<BasicBlock*> originals_, order_;
  SmallPtrSet<BasicBlock*, 32> blocks_;
  ValueToValueMapTy copies_;
  MapVector<Value*, Constant*> constants_;
  unsigned settled_ = 0;
};

/// The loops that the usual paths reach, and in which they reach no other.
SmallVector<Loop*> hot_loops(Function& entry, LoopInfo& loops) {
  Blocks usual = reach(&entry.getEntryBlock(), [](BasicBlock*) { return true; }, usual_side);
  auto is_usual = [&](Loop* loop) { return usual.contains(loop->getHeader()); };
  auto has_test = [&](BasicBlock* block) { return usual.contains(block) && usual_side(*block->getTerminator()); };
  return filter_to_vector(loops.getLoopsInPreorder(), [&](Loop* loop) {
    return is_usual(loop) && none_of(*loop, is_usual) && loop->getLoopLatch() && any_of(loop->blocks(), has_test);
  });
}

}  // namespace

bool copy_interiors(Function& entry) {
  if (entry.getInstructionCount() > kLargestFunction) return false;
  DominatorTree dominators(entry);
  LoopInfo loops(dominators);
  SmallVector<Loop*> hot = hot_loops(entry, loops);
  size_t copied = 0;
  bool has_changed = false;
  for (Loop* loop : hot) {
    size_t size = 0;
    for (BasicBlock* block : loop->blocks()) size += block->size();
    if (size > kLargestLoop || copied + size > kMostCopied) continue;
    copied += size;
    has_changed |= Interior(*loop, loops).run();
  }
  if (copied > 0) removeUnreachableBlocks(entry);
  return has_changed;
}

}  // namespace heddle::compiler::simd
