#include "frontend/check/idioms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "frontend/check/operations.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;

constexpr int kDeepest = 8;

/// Where a value, or what is computed from it nearby, ends up.
struct Destinations {
  bool branch = false, store = false, expected_value = false;
};

bool is_expected_value(const Use& use) {
  if (isa<AtomicCmpXchgInst>(use.getUser())) return use.getOperandNo() == 1;
  auto* call = dyn_cast<CallInst>(use.getUser());
  return call && call->isInlineAsm() && assembly_compares_and_swaps(*call);
}

Destinations destinations_of(Instruction& read) {
  constexpr size_t kMostVisited = 64;
  Destinations found;
  SmallSetVector<Value*, 16> values;
  values.insert(&read);
  for (size_t i = 0; i < std::min(values.size(), kMostVisited); ++i) {
    for (Use& use : values[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      found.branch |= isa<BranchInst, SwitchInst>(user);
      found.store |= isa<StoreInst>(user);
      found.expected_value |= is_expected_value(use);
      if (!user->mayReadOrWriteMemory()) values.insert(user);
    }
  }
  return found;
}

bool is_invariant(const Value* value, const Loop& loop, int depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction)) return true;
  return !isa<PHINode>(value) && depth < kDeepest &&
         all_of(instruction->operand_values(), [&](const Value* each) { return is_invariant(each, loop, depth + 1); });
}

bool are_computed_alike(const Value* a, const Value* b, int depth = 0) {
  if (a == b) return true;
  const auto *first = dyn_cast<Instruction>(a), *second = dyn_cast<Instruction>(b);
  if (!first || !second || isa<PHINode, AllocaInst>(a) || depth > kDeepest || !first->isSameOperationAs(second))
    return false;
  return all_of(seq(first->getNumOperands()),
                [&](unsigned i) { return are_computed_alike(first->getOperand(i), second->getOperand(i), depth + 1); });
}

}  // namespace

Idioms::Idioms(Function& function) : dominators_(function), loops_(dominators_) {
  for (Instruction& instruction : instructions(function))
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) updates_.push_back(&instruction);
}

bool Idioms::is_deliberate(Instruction& read, Value* pointer, bool is_volatile) const {
  Destinations destinations = destinations_of(read);
  if (destinations.expected_value) return true;
  if (!destinations.branch) return false;
  if (is_volatile) {
    const Loop* loop = loops_.getLoopFor(read.getParent());
    return !destinations.store || (loop && is_invariant(pointer, *loop));
  }
  return !destinations.store && any_of(updates_, [&](Instruction* update) {
    return dominators_.dominates(&read, update) && are_computed_alike(pointer, update->getOperand(0));
  });
}

unsigned Idioms::nesting(BasicBlock& block) {
  if (!post_dominators_) post_dominators_.emplace(*block.getParent());
  unsigned count = 0;
  for (DomTreeNode* node = dominators_[&block]; node && node->getIDom(); node = node->getIDom())
    count += !post_dominators_->dominates(node->getBlock(), node->getIDom()->getBlock());
  return count;
}

}  // namespace heddle::frontend::check
