#include "compiler/simd/split_choices.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/simd/places.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Enough to widen an index, scale it, and add a base and an offset.
constexpr size_t kLongestChain = 5;
/// Each adds three blocks, so this bounds the time to compile.
constexpr size_t kMostSplits = 32;

struct Choice {
  ThreadAccess access;
  /// From the address down to a `select` or a phi of two values. Each is the only varying operand of the one before.
  SmallVector<Instruction*> chain;

  Instruction* fork() const { return chain.back(); }
  Value* arm(unsigned side) const { return fork()->getOperand(isa<SelectInst>(fork()) + side); }
};

bool is_fork(const Value* value) {
  return isa<SelectInst>(value) || (isa<PHINode>(value) && cast<PHINode>(value)->getNumIncomingValues() == 2);
}

bool may_lead_to_fork(Value* value, size_t steps = kLongestChain) {
  return is_fork(value) || (steps > 0 && isa<BinaryOperator, CastInst>(value) &&
                            any_of(cast<User>(value)->operand_values(),
                                   [&](Value* operand) { return may_lead_to_fork(operand, steps - 1); }));
}

bool is_dense_by(const Plan& plan, const Choice& choice, unsigned side) {
  LanePattern pattern = plan.pattern(choice.arm(side));
  for (size_t step = choice.chain.size() - 1; step-- > 0;)
    pattern = infer_pattern(
        *choice.chain[step],
        [&](const Value* value) { return value == choice.chain[step + 1] ? pattern : plan.pattern(value); },
        plan.context);
  return is_dense(pattern, choice.access) && plan.order.dominators.dominates(choice.arm(side), choice.fork());
}

std::optional<Choice> find_choice(const Plan& plan, const ThreadAccess& access) {
  if (!plan.pattern(access.address()).is_varying()) return std::nullopt;
  Choice choice{access, {cast<Instruction>(access.address())}};
  while (!is_fork(choice.fork())) {
    auto varying = to_vector(make_filter_range(choice.fork()->operand_values(),
                                               [&](Value* operand) { return plan.pattern(operand).is_varying(); }));
    if (!isa<BinaryOperator, CastInst>(choice.fork()) || varying.size() != 1 || choice.chain.size() > kLongestChain)
      return std::nullopt;
    choice.chain.push_back(cast<Instruction>(varying[0]));
  }
  // A choice by a thread's index is one at an edge, which a test at run time gets past.
  if (isa<SelectInst>(choice.fork()) ? may_be_consecutive(plan, choice.fork())
                                     : plan.order.loops.isLoopHeader(choice.fork()->getParent()))
    return std::nullopt;
  return is_dense_by(plan, choice, 0) && is_dense_by(plan, choice, 1) ? std::optional(choice) : std::nullopt;
}

void split(const Choice& choice) {
  Instruction* original = choice.access.instruction;
  IRBuilder<> b(original);
  Value* takes_first =
      isa<SelectInst>(choice.fork()) ? choice.fork()->getOperand(0) : b.CreateICmpEQ(choice.fork(), choice.arm(0));
  std::array<Instruction*, 2> ends{};
  SplitBlockAndInsertIfThenElse(takes_first, original->getIterator(), &ends[0], &ends[1]);
  b.SetInsertPoint(original);
  PHINode* loaded = choice.access.is_load() ? b.CreatePHI(original->getType(), 2) : nullptr;
  for (unsigned side : {0, 1}) {
    b.SetInsertPoint(ends[side]);
    Value* address = choice.arm(side);
    for (size_t step = choice.chain.size() - 1; step-- > 0;) {
      Instruction* copy = b.Insert(choice.chain[step]->clone());
      copy->replaceUsesOfWith(choice.chain[step + 1], address);
      address = copy;
    }
    Instruction* copy = b.Insert(original->clone());
    ThreadAccess::of(*copy)->redirect(address, choice.access.space());
    if (loaded) loaded->addIncoming(copy, b.GetInsertBlock());
  }
  if (loaded) original->replaceAllUsesWith(loaded);
  original->eraseFromParent();
}

}  // namespace

bool split_choices(Function& kernel, const Layout& layout) {
  SmallVector<ThreadAccess> candidates;
  for (Instruction& instruction : instructions(kernel))
    if (auto access = ThreadAccess::of(instruction);
        access && access->space() == Space::Global && !access->is_ordered() && may_lead_to_fork(access->address()))
      candidates.push_back(*access);
  if (candidates.empty()) return false;
  SmallVector<Choice> choices;
  {
    BlockOrder order(kernel);
    Plan plan(order, {layout});
    for (const ThreadAccess& access : candidates)
      if (auto choice = find_choice(plan, access)) choices.push_back(*choice);
  }
  if (choices.size() > kMostSplits) return false;
  for_each(choices, split);
  return !choices.empty();
}

}  // namespace heddle::compiler::simd
