#include "frontend/gpu_registers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

/// With fewer values to spare, the number of blocks that fit seldom changes.
constexpr size_t kFewestSpared = 16;
constexpr unsigned kMostSteps = 5;
/// An operand with this many uses, such as a mask, is worth keeping for their sake.
constexpr unsigned kManyUses = 8;

bool is_barrier(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.nvvm.barrier.cta.");
}

bool is_step(const Value* value) {
  return isa<BinaryOperator, CastInst, GetElementPtrInst>(value) && !cast<Instruction>(value)->isIntDivRem() &&
         !value->getType()->isFloatingPointTy();
}

class Recomputer {
 public:
  explicit Recomputer(Function& function) : dominators_(function), loops_(dominators_) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      DomTreeNode* parent = dominators_[block]->getIDom();
      Instruction* barrier = parent ? barriers_.lookup(parent->getBlock()->getTerminator()) : nullptr;
      for (Instruction& instruction : *block) {
        if (is_barrier(instruction)) barrier = &instruction;
        if (barrier) barriers_[&instruction] = barrier;
      }
    }
  }

  void run(Function& function) {
    SmallVector<Use*> uses;
    SmallPtrSet<Value*, 32> spared;
    for (Instruction& user : instructions(function))
      for (Use& use : user.operands())
        if (!isa<PHINode>(user) && is_step(use) && crosses(use) && can_recompute(use, kMostSteps) &&
            draws_on_kept_word(use) &&
            loops_.getLoopFor(user.getParent()) == loops_.getLoopFor(cast<Instruction>(use)->getParent())) {
          uses.push_back(&use);
          spared.insert(use);
        }
    if (spared.size() < kFewestSpared) return;
    std::pair<BasicBlock*, Instruction*> stretch;
    for (Use* use : uses) {
      auto* user = cast<Instruction>(use->getUser());
      std::pair here(user->getParent(), barriers_.lookup(user));
      if (std::exchange(stretch, here) != here) copies_.clear();
      IRBuilder<> builder(user);
      use->set(again(*use, builder));
    }
  }

 private:
  bool crosses(const Use& use) const { return barriers_.lookup(use.getUser()) != barriers_.lookup(use.get()); }

  /// Whether it is needed as it is after a barrier, as a key that is stored there is.
  bool is_kept_word(Value* value) {
    auto [known, is_new] = kept_.try_emplace(value);
    if (is_new)
      known->second = isa<Instruction>(value) && !is_step(value) && value->getType()->isIntegerTy(32) &&
                      any_of(value->uses(), [&](Use& use) { return crosses(use) && !is_step(use.getUser()); });
    return known->second;
  }

  bool is_at_hand(Value* value) { return !isa<Instruction>(value) || is_kept_word(value) || is_common(value); }

  bool is_common(Value* value) {
    return common_.try_emplace(value, value->hasNUsesOrMore(kManyUses) && !is_per_item(value)).first->second;
  }

  /// Many uses do not make a digit of one key common to all keys.
  bool is_per_item(Value* value) {
    auto is_load = [&](Value* operand) { return isa<LoadInst, PHINode>(operand) && is_kept_word(operand); };
    auto is_near_load = [&](Value* operand) {
      return is_load(operand) || (is_step(operand) && any_of(cast<User>(operand)->operand_values(), is_load));
    };
    return is_step(value) && any_of(cast<User>(value)->operand_values(), is_near_load);
  }

  bool can_recompute(Value* value, unsigned steps) {
    return is_at_hand(value) ||
           (steps > 0 && is_step(value) && all_of(cast<User>(value)->operand_values(), [&](Value* operand) {
              return can_recompute(operand, steps - 1);
            }));
  }

  bool draws_on_kept_word(Value* value) {
    if (is_at_hand(value)) return is_kept_word(value);
    return any_of(cast<User>(value)->operand_values(), [&](Value* operand) { return draws_on_kept_word(operand); });
  }

  Value* again(Value* value, IRBuilder<>& builder) {
    if (Value* copy = copies_.lookup(value)) return copy;
    if (is_kept_word(value)) {
      // It adds a zero that neither LLVM nor NVIDIA's assembler knows, or they would merge the copies and their
      // originals.
      constexpr char kDisguise[] =
          "{.reg .b32 zero; mov.u32 zero, %dynamic_smem_size; shr.u32 zero, zero, 31; add.s32 $0, $1, zero;}";
      auto* type = FunctionType::get(value->getType(), value->getType(), false);
      return copies_[value] =
                 builder.CreateCall(InlineAsm::get(type, kDisguise, "=r,r", /*hasSideEffects=*/true), value);
    }
    if (is_at_hand(value) || !is_step(value)) return value;
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands()) operand.set(again(operand, builder));
    return copies_[value] = builder.Insert(copy);
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const Value*, Instruction*> barriers_;  ///< The last that is sure to come before each instruction.
  DenseMap<Value*, bool> kept_, common_;
  DenseMap<Value*, Value*> copies_;
};

bool is_short_sum(const Value* value) {
  return value->getType()->isIntegerTy(16) && Operator::getOpcode(value) == Instruction::Add;
}

}  // namespace

void recompute_after_barriers(Function& function) {
  if (any_of(instructions(function), is_barrier)) Recomputer(function).run(function);
}

void widen_short_sums(Function& function) {
  Type* word = Type::getInt32Ty(function.getContext());
  SmallVector<Instruction*> narrow;
  SmallPtrSet<Value*, 16> chosen;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& each : *block) {
      bool is_join = isa<PHINode>(each) && any_of(each.operand_values(), is_short_sum);
      bool goes_on = (is_short_sum(&each) || isa<PHINode>(each)) &&
                     any_of(each.operand_values(), [&](Value* operand) { return chosen.contains(operand); });
      if (is_join || goes_on) chosen.insert(narrow.emplace_back(&each));
    }
  for (Instruction* each : narrow) each->mutateType(word), each->dropPoisonGeneratingFlags();
  for (Instruction* each : narrow) {
    auto* phi = dyn_cast<PHINode>(each);
    for (Use& operand : each->operands()) {
      if (operand->getType() == word) continue;
      IRBuilder<> builder(phi ? phi->getIncomingBlock(operand)->getTerminator() : each);
      Value* wide = builder.CreateZExt(operand, word);
      phi ? phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), wide) : operand.set(wide);
    }
  }
  for (Instruction* each : narrow) {
    auto* low = new TruncInst(each, Type::getInt16Ty(word->getContext()), "", *each->getInsertionPointAfterDef());
    for (Use& use : make_early_inc_range(each->uses()))
      if (use.getUser() != low && !chosen.contains(use.getUser())) use.set(low);
    if (low->use_empty()) low->eraseFromParent();
  }
}

}  // namespace heddle::frontend
