// For `sext(i) + 31 < n`, where `i` starts at `first` and moves by 32:
//
//   sext(i)          a line from sext(first), for (INT_MAX - first) / 32 + 1 trips, after which `i` wraps
//   .. + 31 < n      holds for (n - 1 - (sext(first) + 31)) / 32 + 1 trips, or for none if it fails at once
#include "compiler/simd/safe_trips.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/lane_pattern.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// In operations. It bounds the time to compile.
constexpr unsigned kDeepest = 12;

/// What some way round the loop adds to `phi`, on its way to `value`.
std::optional<APInt> guess_step(PHINode& phi, Value* value, unsigned depth) {
  if (value == &phi) return APInt(phi.getType()->getIntegerBitWidth(), 0);
  if (depth == 0) return std::nullopt;
  const APInt* term = nullptr;
  if (is_addition(value) && match(cast<User>(value)->getOperand(1), m_APInt(term))) {
    std::optional<APInt> before = guess_step(phi, cast<User>(value)->getOperand(0), depth - 1);
    return before ? std::optional(*before + *term) : std::nullopt;
  }
  if (auto* join = dyn_cast<PHINode>(value); join && join->getParent() != phi.getParent())
    for (Value* incoming : join->incoming_values())
      if (std::optional<APInt> step = guess_step(phi, incoming, depth / 2)) return step;
  return std::nullopt;
}

}  // namespace

SafeTrips::SafeTrips(const SmallPtrSetImpl<BasicBlock*>& blocks, BasicBlock& header, BasicBlock& ahead)
    : blocks_(blocks),
      header_(header),
      ahead_(ahead),
      b_(&ahead, ahead.getTerminator()->getIterator(), InstSimplifyFolder(ahead.getDataLayout())),
      count_(b_.getInt64(UINT64_MAX)) {}

bool SafeTrips::require(Value* condition, bool wanted) {
  if (std::optional<Line> fixed = line_of(condition, kDeepest); fixed && fixed->step.isZero()) {
    Value* holds = b_.CreateICmpEQ(fixed->first, b_.getInt1(wanted));
    count_ = b_.CreateSelect(holds, count_, b_.getInt64(0));
    rely_on(*fixed);
    return true;
  }
  auto* compare = dyn_cast<ICmpInst>(condition);
  if (!compare) return false;
  CmpInst::Predicate predicate = wanted ? compare->getPredicate() : compare->getInversePredicate();
  std::optional<Line> moving = line_of(compare->getOperand(0), kDeepest),
                      bound = line_of(compare->getOperand(1), kDeepest);
  if (!moving || !bound || predicate == CmpInst::ICMP_EQ) return false;
  if (moving->step.isZero()) {
    std::swap(moving, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (moving->step.isZero() || !bound->step.isZero()) return false;
  count_ = least(count_, trips_while(predicate, *moving, bound->first));
  rely_on(*moving);
  rely_on(*bound);
  return true;
}

void SafeTrips::rely_on(const Line& line) {
  count_ = least(count_, line.limit);
  for (const auto& counter : line.counters) steps_.insert(counter);
}

Value* SafeTrips::least(Value* a, Value* b) {
  return !a || !b ? (a ? a : b) : b_.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
}

Value* SafeTrips::trips_while(CmpInst::Predicate predicate, Line line, Value* bound) {
  if (line.step.isNegative()) {  // Complements count up, and have the opposite order.
    line.first = b_.CreateNot(line.first);
    line.step.negate();
    bound = b_.CreateNot(bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  unsigned bits = line.step.getBitWidth();
  Value* last = bound;
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    last = b_.getInt(CmpInst::isSigned(predicate) ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  else if (!ICmpInst::isLE(predicate))
    last = b_.CreateSub(bound, b_.getIntN(bits, 1));
  // In 64 bits the sum may wrap to 0, which is merely too low.
  Value* later = b_.CreateUDiv(b_.CreateSub(last, line.first), b_.getInt(line.step));
  Value* trips = b_.CreateAdd(b_.CreateZExt(later, b_.getInt64Ty()), b_.getInt64(1));
  return b_.CreateSelect(b_.CreateICmp(predicate, line.first, bound), trips, b_.getInt64(0));
}

std::optional<SafeTrips::Line> SafeTrips::line_of(Value* value, unsigned depth) {
  if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64) return std::nullopt;
  if (auto known = lines_.find(value); known != lines_.end()) return known->second;
  auto* instruction = dyn_cast<Instruction>(value);
  std::optional<Line> line;
  if (!instruction || !blocks_.contains(instruction->getParent()))
    line = {isa<ConstantInt>(value) ? value : b_.CreateFreeze(value), APInt(value->getType()->getIntegerBitWidth(), 0)};
  else if (auto* phi = dyn_cast<PHINode>(value))
    line = line_of_counter(*phi);
  else if (depth > 0 && isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst>(value) &&
           isSafeToSpeculativelyExecute(instruction))
    line = line_of_operation(*instruction, depth - 1);
  if (line) lines_.insert({value, *line});
  return line;
}

std::optional<SafeTrips::Line> SafeTrips::line_of_counter(PHINode& phi) {
  if (phi.getParent() != &header_) return std::nullopt;
  std::optional<APInt> step = guess_step(phi, phi.getIncomingValue(phi.getIncomingBlock(0) == &ahead_), kDeepest);
  if (!step) return std::nullopt;
  return Line{b_.CreateFreeze(phi.getIncomingValueForBlock(&ahead_)), *step, nullptr, {{&phi, *step}}};
}

std::optional<SafeTrips::Line> SafeTrips::line_of_operation(Instruction& operation, unsigned depth) {
  unsigned bits = operation.getType()->getIntegerBitWidth();
  Line line{nullptr, APInt(bits, 0)};
  SmallVector<Line, 3> operands;
  for (Value* operand : operation.operands()) {
    std::optional<Line> known = line_of(operand, depth);
    if (!known) return std::nullopt;
    line.limit = least(line.limit, known->limit);
    for (const auto& counter : known->counters)
      if (!is_contained(make_first_range(line.counters), counter.first)) line.counters.push_back(counter);
    operands.push_back(*known);
  }
  const APInt &step = operands[0].step, *constant = nullptr;
  if (all_of(operands, [](const Line& operand) { return operand.step.isZero(); })) {
    Instruction* copy = operation.clone();
    for (auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand.first);
    copy->dropPoisonGeneratingAnnotations();
    line.first = b_.CreateFreeze(b_.Insert(copy));
  } else if (is_addition(&operation)) {
    line.first = b_.CreateAdd(operands[0].first, operands[1].first);
    line.step = step + operands[1].step;
  } else if (operation.getOpcode() == Instruction::Sub) {
    line.first = b_.CreateSub(operands[0].first, operands[1].first);
    line.step = step - operands[1].step;
  } else if (bool shifts = match(&operation, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(bits);
             shifts || match(&operation, m_Mul(m_Value(), m_APInt(constant)))) {
    APInt factor = shifts ? APInt(bits, 1) << *constant : *constant;
    line.first = b_.CreateMul(operands[0].first, b_.getInt(factor));
    line.step = step * factor;
  } else if (isa<TruncInst, SExtInst, ZExtInst>(operation)) {
    bool is_signed = isa<SExtInst>(operation);
    line.first = b_.CreateIntCast(operands[0].first, operation.getType(), is_signed);
    line.step = step.sextOrTrunc(bits);
    if (isa<TruncInst>(operation)) return line;
    unsigned narrow = step.getBitWidth();
    Constant* lowest = b_.getInt(is_signed ? APInt::getSignedMinValue(narrow) : APInt::getMinValue(narrow));
    line.limit = least(line.limit, trips_while(is_signed ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE, operands[0], lowest));
  } else {
    return std::nullopt;
  }
  return line;
}

}  // namespace heddle::compiler::simd
