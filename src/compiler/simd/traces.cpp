// A *trace* is a path of blocks within one trip of a loop. For two taps of a filter:
//
//   a = inside(x - 1) && mask == all ? load : slow          if (inside(x - 1) && mask == all && inside(x + 1))
//   b = inside(x + 1) && mask == all ? load : slow     ->     store(load + load)
//   mask == all ? store(a + b) : slow                       else the code on the left
//
// The trace is copied an instruction at a time into one block, the *body*, and simplified with what the tests so far
// have shown. At a branch, the scalar instructions that its condition needs are lifted out of the body into a chain of
// tests ahead of it. The trace ends where that cannot be done, or where neither way is the usual one.
#include "compiler/simd/traces.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/simd/usual_paths.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// In instructions, and all to bound the time to compile. `convolution` in bench/workloads needs a trace of about 600.
constexpr size_t kLongestBlock = 200, kLongestTrace = 1400, kMostCopied = 3000, kLargestFunction = 20000;
/// A trace must save this many branches. With fewer, a copy gains nothing that can be measured.
constexpr unsigned kFewestBranches = 3;

bool has_effect(const Instruction& instruction) {
  return instruction.mayHaveSideEffects() && !match(&instruction, m_Intrinsic<Intrinsic::prefetch>());
}

class Trace {
 public:
  /// It starts with the branch at the end of `head`.
  Trace(BasicBlock& head, LoopInfo& loops) : head_(head), loops_(loops), loop_(loops.getLoopFor(&head)) {
    body_ = new_block();
    tests_.push_back({new_block()});
  }

  /// Copies blocks for as long as it can. None of `taken` is entered.
  void grow(const SmallPtrSetImpl<BasicBlock*>& taken) {
    for (last_ = &head_; (next_ = follow(*last_->getTerminator())) && can_enter(*next_, taken); last_ = next_)
      copy(*next_);
  }

  bool pays() const { return branches_ >= kFewestBranches; }
  size_t size() const { return size_; }
  ArrayRef<BasicBlock*> originals() const { return originals_; }

  void discard() {
    tests_.push_back({body_});
    for (const Test& test : tests_) test.block->dropAllReferences();
    for (const Test& test : tests_) test.block->eraseFromParent();
  }

  /// Returns the body.
  BasicBlock* install() {
    end_body();
    BasicBlock* slow = head_.splitBasicBlock(head_.getTerminator(), "unusual");
    head_.getTerminator()->setSuccessor(0, link_tests(slow));
    if (loop_) {
      for (const Test& test : tests_) loop_->addBasicBlockToLoop(test.block, loops_);
      for (BasicBlock* block : {body_, slow}) loop_->addBasicBlockToLoop(block, loops_);
    }
    for (BasicBlock* block : originals_)
      for (Instruction* original : to_vector(make_pointer_range(*block))) merge_with_copy(*original);
    return body_;
  }

 private:
  struct Test {
    BasicBlock* block;
    Value* condition = nullptr;
    bool wanted = true;
  };

  BasicBlock* new_block() { return BasicBlock::Create(head_.getContext(), "usual", head_.getParent()); }

  Value* mapped(Value* value) const {
    Value* copy = copies_.lookup_or(value, value);
    return facts_.lookup_or(copy, copy);
  }

  bool can_enter(BasicBlock& block, const SmallPtrSetImpl<BasicBlock*>& taken) const {
    auto is_call = [](Instruction& each) { return isa<CallBase>(each) && !isa<IntrinsicInst>(each); };
    return !taken.contains(&block) && loops_.getLoopFor(&block) == loop_ && !loops_.isLoopHeader(&block) &&
           !is_contained(originals_, &block) && &block != &head_ && block.size() <= kLongestBlock &&
           size_ + block.size() <= kLongestTrace && none_of(block, is_call) && none_of(block, IsaPred<AllocaInst>);
  }

  Instruction* clone_into_body(Instruction& original) {
    Instruction* copy = original.clone();
    for (Use& operand : copy->operands()) operand.set(mapped(operand));
    copy->insertInto(body_, body_->end());
    return copy;
  }

  void copy(BasicBlock& block) {
    originals_.push_back(&block);
    for (Instruction& original : drop_end(block)) {
      if (auto* phi = dyn_cast<PHINode>(&original)) {
        Value* incoming = mapped(phi->getIncomingValueForBlock(last_));
        copies_[phi] = incoming;
        continue;
      }
      Instruction* copy = clone_into_body(original);
      Value* simpler = has_effect(*copy) ? nullptr : simplifyInstruction(copy, block.getDataLayout());
      copies_[&original] = simpler ? simpler : copy;
      if (simpler) {
        copy->eraseFromParent();
        continue;
      }
      size_++;
      has_written_ |= has_effect(*copy);
      bool may_be_stale =
          has_written_ && copy->mayReadFromMemory() && !copy->hasMetadata(LLVMContext::MD_invariant_load);
      auto is_fixed = [&](Value* operand) { return operand->getType()->isVectorTy() && is_in_body(operand); };
      if (copy->mayHaveSideEffects() || may_be_stale || any_of(copy->operands(), is_fixed) ||
          any_of(copy->operands(), [&](Value* operand) { return fixed_.contains(operand); }))
        fixed_.insert(copy);
    }
  }

  bool is_in_body(Value* value) const {
    return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == body_;
  }

  /// The block that the trace goes on to, if there is one.
  BasicBlock* follow(Instruction& end) {
    auto* branch = dyn_cast<BranchInst>(&end);
    if (!branch || branch->isUnconditional()) return branch ? branch->getSuccessor(0) : nullptr;
    Value* condition = mapped(branch->getCondition());
    std::optional<unsigned> side =
        isa<ConstantInt>(condition) ? cast<ConstantInt>(condition)->isZero() : usual_side(end);
    if (!side || fixed_.contains(condition)) return nullptr;
    require(condition, *side == 0);
    branches_++;
    return branch->getSuccessor(*side);
  }

  void require(Value* condition, bool wanted) {
    condition = facts_.lookup_or(condition, condition);
    Constant* outcome = ConstantInt::getBool(head_.getContext(), wanted);
    if (condition == outcome) return;
    Value *left = nullptr, *right = nullptr;
    if (match(condition, m_Not(m_Value(left)))) {
      require(left, !wanted);
    } else if (wanted ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                      : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      require(left, wanted);
      require(right, wanted);
    } else {
      add_test(condition, wanted);
    }
    if (isa<Constant>(condition)) return;
    facts_[condition] = outcome;
    auto equality = wanted ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE;
    ConstantInt* constant = nullptr;
    if (match(condition, m_SpecificICmp(equality, m_Value(left), m_ConstantInt(constant))) && !isa<Constant>(left))
      facts_[left] = constant;
  }

  void add_test(Value* condition, bool wanted) {
    auto* instruction = dyn_cast<Instruction>(condition);
    bool is_new = instruction && made_.contains(instruction->getParent());
    if (loop_ && !is_new && !is_in_body(condition) && loop_->isLoopInvariant(condition))
      return invariants_.push_back({nullptr, condition, wanted});
    lift(condition);
    tests_.back().condition = condition;
    tests_.back().wanted = wanted;
    made_.insert(tests_.back().block);
    tests_.push_back({new_block()});
  }

  void lift(Value* value) {
    if (!is_in_body(value)) return;
    auto* instruction = cast<Instruction>(value);
    for (Value* operand : instruction->operands()) lift(operand);
    instruction->moveBefore(*tests_.back().block, tests_.back().block->end());
  }

  void end_body() {
    if (next_)
      BranchInst::Create(next_, body_)->copyMetadata(*last_->getTerminator(), {LLVMContext::MD_loop});
    else
      clone_into_body(*last_->getTerminator());
    for (BasicBlock* successor : successors(body_))
      for (PHINode& phi : successor->phis()) phi.addIncoming(mapped(phi.getIncomingValueForBlock(last_)), body_);
  }

  /// The tests that no trip changes are made as one, ahead of the others. Returns the first block.
  BasicBlock* link_tests(BasicBlock* slow) {
    std::rotate(tests_.begin(), tests_.end() - 1, tests_.end());  // The last has no test yet.
    IRBuilder<> builder(tests_[0].block);
    Value* all = nullptr;
    for (const Test& test : invariants_) {
      Value* holds = builder.CreateFreeze(test.condition);  // It may be poison where an earlier test fails.
      if (!test.wanted) holds = builder.CreateNot(holds);
      all = all ? builder.CreateAnd(all, holds) : holds;
    }
    tests_[0].condition = all;
    MDBuilder metadata(head_.getContext());
    for (auto [index, test] : enumerate(tests_)) {
      BasicBlock* next = index + 1 < tests_.size() ? tests_[index + 1].block : body_;
      builder.SetInsertPoint(test.block);
      if (!test.condition)
        builder.CreateBr(next);
      else if (test.wanted)
        builder.CreateCondBr(test.condition, next, slow, metadata.createLikelyBranchWeights());
      else
        builder.CreateCondBr(test.condition, slow, next, metadata.createUnlikelyBranchWeights());
    }
    return tests_[0].block;
  }

  void merge_with_copy(Instruction& original) {
    if (!copies_.contains(&original) || !original.isUsedOutsideOfBlock(original.getParent())) return;
    SSAUpdater updater;
    updater.Initialize(original.getType(), "");
    updater.AddAvailableValue(original.getParent(), &original);
    updater.AddAvailableValue(body_, mapped(&original));
    for (Use* use : to_vector(make_pointer_range(original.uses()))) {
      auto* user = cast<Instruction>(use->getUser());
      if (isa<PHINode>(user) || user->getParent() != original.getParent()) updater.RewriteUse(*use);
    }
  }

  BasicBlock& head_;
  LoopInfo& loops_;
  Loop* loop_;
  BasicBlock *body_, *last_ = nullptr, *next_ = nullptr;
  SmallVector<BasicBlock*> originals_;
  SmallVector<Test> tests_, invariants_;
  SmallPtrSet<BasicBlock*, 16> made_;  ///< The blocks of tests.
  DenseMap<Value*, Value*> copies_, facts_;
  SmallPtrSet<Value*, 32> fixed_;  ///< What cannot be lifted out of the body, or would take vectors along.
  bool has_written_ = false;
  size_t size_ = 0;
  unsigned branches_ = 0;
};

}  // namespace

bool straighten_traces(Function& entry) {
  if (entry.getInstructionCount() > kLargestFunction) return false;
  DominatorTree dominators(entry);
  LoopInfo loops(dominators);
  SmallPtrSet<BasicBlock*, 32> taken;
  SmallVector<BasicBlock*> work = {&entry.getEntryBlock()};
  size_t copied = 0;
  while (!work.empty() && copied < kMostCopied) {
    BasicBlock* block = work.pop_back_val();
    if (!taken.insert(block).second) continue;
    std::optional<unsigned> side = usual_side(*block->getTerminator());
    if (!side) {
      append_range(work, successors(block));
      continue;
    }
    Trace trace(*block, loops);
    if (loops.getLoopFor(block)) trace.grow(taken);
    if (!trace.pays()) {
      trace.discard();
      work.push_back(block->getTerminator()->getSuccessor(*side));
      continue;
    }
    copied += trace.size();
    taken.insert_range(trace.originals());
    work.push_back(trace.install());
  }
  return copied > 0;
}

}  // namespace heddle::compiler::simd
