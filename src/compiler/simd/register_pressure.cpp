// A value counts as live from its first to its last mention in the order of the blocks, and throughout a loop that
// it is carried around or brought into.
#include "compiler/simd/register_pressure.h"

#include <llvm/IR/Instructions.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Addresses do not count: they are mostly folded into their accesses.
int words_of(const Plan& plan, const Value* value) {
  Type* type = value->getType();
  if (!plan.pattern(value).is_varying() || type->isIntegerTy(1)) return 0;
  return type->isDoubleTy() ? 2 : type->isIntegerTy() || type->isFloatingPointTy();
}

int peak(const Plan& plan, unsigned first, unsigned last) {
  DenseMap<const Value*, std::pair<int, int>> spans;
  constexpr int kWholeLoop = INT32_MAX;
  int now = 0;
  for (unsigned position = first; position <= last; position++)
    for (Instruction& instruction : *plan.order.block(position)) {
      now++;
      if (!isa<PHINode>(instruction))
        for (Value* operand : instruction.operands()) {
          int& end = spans.try_emplace(operand, 0, kWholeLoop).first->second.second;
          end = std::max(end, now);
        }
      bool is_carried = any_of(instruction.users(), [](User* user) { return isa<PHINode>(user); });
      spans[&instruction] = {now, is_carried && plan.order.loop(position) ? kWholeLoop : now};
    }
  std::vector<int> changes(now + 1);
  for (auto [value, span] : spans) {
    changes[span.first] += words_of(plan, value);
    if (span.second != kWholeLoop) changes[span.second] -= words_of(plan, value);
  }
  int live = 0, most = 0;
  for (int change : changes) most = std::max(most, live += change);
  return most;
}

}  // namespace

unsigned varying_words_in_use(const Plan& plan) {
  const BlockOrder& order = plan.order;
  if (order.loops.empty()) return peak(plan, 0, order.end() - 1);
  int most = 0;
  for (Loop* loop : order.loops.getLoopsInPreorder())
    if (loop->isInnermost())
      most = std::max(most, peak(plan, order.position(loop->getHeader()), order.position(loop->getLoopLatch())));
  return most;
}

}  // namespace heddle::compiler::simd
