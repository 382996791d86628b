#include "compiler/simd/gang_values.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/vector_arithmetic.h"

namespace heddle::compiler::simd {

using namespace llvm;

namespace {

/// Constants matter: a shuffle whose source lanes fold becomes one instruction.
Value* folded(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  Constant* constant = instruction ? ConstantFoldInstruction(instruction, instruction->getDataLayout()) : nullptr;
  return constant ? constant : value;
}

}  // namespace

Value* GangValues::base(Value* value, unsigned segment) {
  if (isa<Constant>(value)) return value;
  const Values& bases = forms_.at(value).bases;
  return bases[bases.size() == 1 ? 0 : segment];
}

Value* GangValues::guard(Value* value) { return shape(value).is_guarded() ? forms_.at(value).guard : b.getTrue(); }

Value* GangValues::vector(Value* value) {
  Recomputed recomputed;
  return vector(value, recomputed);
}

Value* GangValues::vector(Value* value, Recomputed& recomputed) {
  Shape known = shape(value);
  if (known.is_uniform()) return b.splat(base(value));
  if (known.is_varying()) return forms_.at(value).vector;
  if (known.is_guarded()) {
    if (Value* again = recomputed.lookup(value)) return again;
    Value* exact = compute_vector(*cast<Instruction>(value), recomputed);
    return recomputed[value] = exact;
  }
  Values parts;
  for (unsigned segment = 0; segment < layout.segments(); segment++)
    parts.push_back(b.CreateVectorSplat(layout.segment, base(value, segment)));
  Value* bases = b.concatenate(parts);
  return known.stride ? b.CreateAdd(bases, b.steps(value->getType(), known.stride, layout.segment)) : bases;
}

Value* GangValues::truth(Value* condition) {
  constexpr unsigned kDeepestLogic = 3;
  Value* lanes = scalar_truth(condition, kDeepestLogic);
  return lanes ? lanes : b.to_mask(vector(condition));
}

/// `i < n` holds in a segment's first `n - base` lanes, which takes no vector to find. Null for other comparisons.
Value* GangValues::lanes_below_bound(ICmpInst& comparison) {
  Value *index = comparison.getOperand(0), *bound = comparison.getOperand(1);
  CmpInst::Predicate predicate = comparison.getPredicate();
  if (shape(index).is_flat()) {
    std::swap(index, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  Shape known = shape(index);
  if (b.target == Isa::Avx512 || layout.segments() > 1 || comparison.isEquality() ||
      !index->getType()->isIntegerTy(32) || !shape(bound).is_flat() || known.is_varying() || known.is_guarded() ||
      known.stride != 1 || known.zeros < Log2_32(layout.width))
    return nullptr;
  auto wide = [&](Value* value) { return b.CreateIntCast(base(value), b.getInt64Ty(), CmpInst::isSigned(predicate)); };
  Value* limit = wide(bound);
  if (ICmpInst::isLE(predicate) || ICmpInst::isGT(predicate)) limit = b.CreateAdd(limit, b.getInt64(1));
  Value* count = b.CreateBinaryIntrinsic(Intrinsic::smax, b.CreateSub(limit, wide(index)), b.getInt64(0));
  count = b.CreateBinaryIntrinsic(Intrinsic::smin, count, b.getInt64(layout.width));
  Value* rest = b.CreateTrunc(b.CreateShl(b.getInt64(~uint64_t{0}), count), b.mask_type());
  return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) ? b.CreateNot(rest) : rest;
}

/// Null if it takes a vector.
Value* GangValues::scalar_truth(Value* condition, unsigned depth) {
  using namespace PatternMatch;
  if (shape(condition).is_uniform()) return b.CreateSExt(base(condition), b.mask_type());
  if (!shape(condition).is_flat()) {
    if (auto* comparison = dyn_cast<ICmpInst>(condition)) return lanes_below_bound(*comparison);
    Value *left = nullptr, *right = nullptr;
    if (depth == 0 || !match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) return nullptr;
    left = scalar_truth(left, depth - 1);
    right = left ? scalar_truth(right, depth - 1) : nullptr;
    return !right ? nullptr : match(condition, m_LogicalAnd()) ? b.CreateAnd(left, right) : b.CreateOr(left, right);
  }
  Value* lanes = b.no_lanes();
  for (unsigned segment = 0; segment < layout.segments(); segment++) {
    APInt bits = APInt::getBitsSet(layout.width, segment * layout.segment, (segment + 1) * layout.segment);
    lanes = b.CreateOr(b.CreateSelect(base(condition, segment), b.getInt(bits), b.no_lanes()), lanes);
  }
  return lanes;
}

Value* GangValues::segment_mask(unsigned segment) {
  return b.CreateTrunc(segment ? b.CreateLShr(mask, segment * layout.segment) : mask, b.getIntNTy(layout.segment));
}

void GangValues::define_vector(Instruction& instruction, Value* vector) {
  if (shape(&instruction).is_uniform()) return define_bases(instruction, {b.CreateExtractElement(vector, uint64_t{0})});
  forms_[&instruction].vector = vector;
}

void GangValues::define_scalar(Instruction& instruction, Value* scalar) {
  if (shape(&instruction).is_varying()) return define_vector(instruction, b.splat(scalar));
  define_bases(instruction, {scalar});
}

void GangValues::widen_arithmetic(Instruction& instruction) {
  Shape known = shape(&instruction);
  Recomputed recomputed;
  if (known.is_varying()) return define_vector(instruction, compute_vector(instruction, recomputed));

  Form form;
  for (unsigned segment = 0; segment < (known.is_uniform() ? 1 : layout.segments()); segment++)
    form.bases.push_back(compute_base(instruction, segment));
  if (known.is_guarded()) {
    form.guard = b.getTrue();
    for (Value* operand : instruction.operands()) form.guard = b.both(form.guard, guard(operand));
    for (unsigned segment = 0; segment < layout.segments(); segment++) {
      if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction))
        form.guard = b.both(form.guard, is_not_clamped(*clamp, segment));
      if (needs_wrap_test(instruction, shape(instruction.getOperand(0)), layout))
        form.guard = b.both(form.guard, does_not_wrap(instruction, segment));
    }
  }
  forms_[&instruction] = form;
}

// Flags such as `disjoint` hold for active lanes only, and a segment's first lane may be inactive.
Value* GangValues::compute_base(Instruction& instruction, unsigned segment) {
  auto operand = [&](unsigned index) { return base(instruction.getOperand(index), segment); };
  if (is_addition(&instruction)) return b.CreateAdd(operand(0), operand(1));
  if (isa<MinMaxIntrinsic>(instruction) && !shape(&instruction).is_flat())
    return operand(shape(instruction.getOperand(0)).is_flat());
  if (is_sign_extension(&instruction)) return b.CreateSExt(operand(0), instruction.getType());
  Instruction* copy = instruction.clone();
  for (unsigned index = 0; index < copy->getNumOperands(); index++) copy->setOperand(index, operand(index));
  copy->dropPoisonGeneratingAnnotations();
  return folded(b.Insert(copy));
}

// If neither end of a segment is past the bound, and they are in order, no lane between them is.
Value* GangValues::is_not_clamped(MinMaxIntrinsic& clamp, unsigned segment) {
  Value *index = clamp.getLHS(), *bound = clamp.getRHS();
  if (shape(index).is_flat()) std::swap(index, bound);
  Value* first = base(index, segment);
  Value* last = b.CreateAdd(first, ConstantInt::get(first->getType(), shape(index).stride * (layout.segment - 1)));
  Value* in_order = clamp.isSigned() ? b.CreateICmpSLT(first, last) : b.CreateICmpULT(first, last);
  return b.CreateAnd(in_order, b.CreateICmp(ICmpInst::getNonStrictPredicate(clamp.getPredicate()),
                                            clamp.isMin() ? last : first, base(bound, segment)));
}

Value* GangValues::does_not_wrap(Instruction& instruction, unsigned segment) {
  Value* first = base(instruction.getOperand(0), segment);
  unsigned bits = first->getType()->getIntegerBitWidth();
  APInt span(bits, shape(instruction.getOperand(0)).stride * (layout.segment - 1), /*isSigned=*/true);
  if (instruction.getOpcode() == Instruction::And) {
    auto* kept = cast<ConstantInt>(instruction.getOperand(1));
    return b.CreateICmpULE(b.CreateAnd(first, kept), b.getInt(kept->getValue() - span));
  }
  if (is_sign_extension(&instruction) || instruction.getOpcode() == Instruction::AShr)
    return span.isNegative() ? b.CreateICmpSGE(first, b.getInt(APInt::getSignedMinValue(bits) - span))
                             : b.CreateICmpSLE(first, b.getInt(APInt::getSignedMaxValue(bits) - span));
  return span.isNegative() ? b.CreateICmpUGE(first, b.getInt(-span))
                           : b.CreateICmpULE(first, b.getInt(APInt::getMaxValue(bits) - span));
}

Value* GangValues::compute_vector(Instruction& instruction, Recomputed& recomputed) {
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  Values operands;
  for (Use& use : call ? call->args() : instruction.operands()) {
    bool stays_scalar = call ? isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), use.getOperandNo(), nullptr)
                             : isa<SelectInst>(instruction) && use.getOperandNo() == 0;
    operands.push_back(stays_scalar && shape(use).is_uniform() ? base(use) : vector(use, recomputed));
  }
  return folded(emit_vector_arithmetic(b, instruction, operands, mask));
}

}  // namespace heddle::compiler::simd
