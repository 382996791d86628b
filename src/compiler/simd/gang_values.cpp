// For `a[min(i + 1, last)]`, where `i` has stride 1, a gang of 8 computes only scalars:
//
//   value             base            guard
//   i + 1             first + 1
//   min(.., last)     first + 1       first + 8 <= last, with no wrap on the way
//   sext              sext of that    and that does not wrap either
//
// A base is right only while its guard holds. So the vector of a guarded value is never made from its base: it is
// computed again, from the vectors of the nearest operands that need no guard.
#include "compiler/simd/gang_values.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>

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

Value* GangValues::guard(Value* value) { return pattern(value).is_guarded() ? forms_.at(value).guard : b.getTrue(); }

Value* GangValues::vector(Value* value) {
  Recomputed recomputed;
  return vector(value, recomputed);
}

Value* GangValues::vector(Value* value, Recomputed& recomputed) {
  LanePattern known = pattern(value);
  if (known.is_uniform()) return b.splat(base(value));
  if (known.is_varying()) return forms_.at(value).vector;
  if (known.is_guarded() && isa<PHINode>(value))
    return b.CreateSelect(guard(value), vector_of_bases(value), forms_.at(value).vector);
  if (known.is_guarded()) {
    if (Value* again = recomputed.lookup(value)) return again;
    Value* exact = compute_vector(*cast<Instruction>(value), recomputed);
    return recomputed[value] = exact;
  }
  return vector_of_bases(value);
}

Value* GangValues::vector_of_bases(Value* value) {
  Values bases;
  for (unsigned segment = 0; segment < layout.segments(); segment++) bases.push_back(base(value, segment));
  return spread(bases, pattern(value).stride);
}

Value* GangValues::spread(ArrayRef<Value*> bases, int64_t stride) {
  Values parts;
  for (Value* first : bases) parts.push_back(b.CreateVectorSplat(layout.segment, first));
  Value* firsts = b.concatenate(parts);
  return stride ? b.CreateAdd(firsts, b.steps(bases[0]->getType(), stride, layout.segment)) : firsts;
}

Value* GangValues::vector_again(Instruction& instruction) {
  Recomputed recomputed;
  return compute_vector(instruction, recomputed);
}

Value* GangValues::segment_mask(unsigned segment) {
  return b.CreateTrunc(segment ? b.CreateLShr(mask, segment * layout.segment) : mask, b.getIntNTy(layout.segment));
}

void GangValues::define_vector(Instruction& instruction, Value* vector) {
  if (pattern(&instruction).is_uniform())
    return define_bases(instruction, {b.CreateExtractElement(vector, uint64_t{0})});
  forms_[&instruction].vector = vector;
}

void GangValues::define_scalar(Instruction& instruction, Value* scalar) {
  if (pattern(&instruction).is_varying()) return define_vector(instruction, b.splat(scalar));
  define_bases(instruction, {scalar});
}

void GangValues::widen_arithmetic(Instruction& instruction) {
  LanePattern known = pattern(&instruction);
  if (known.is_varying()) return define_vector(instruction, vector_again(instruction));

  Form form;
  for (unsigned segment = 0; segment < (known.is_uniform() ? 1 : layout.segments()); segment++)
    form.bases.push_back(compute_base(instruction, segment));
  if (known.is_guarded()) {
    form.guard = b.getTrue();
    for (Value* operand : instruction.operands()) form.guard = b.both(form.guard, guard(operand));
    for (unsigned segment = 0; segment < layout.segments(); segment++) {
      if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction); clamp && known.stride != 0)
        form.guard = b.both(form.guard, is_not_clamped(*clamp, segment));
      if (instruction.isIntDivRem() && pattern(instruction.getOperand(0)).stride != 0)
        form.guard = b.both(form.guard, stays_in_row(instruction, segment));
      if (auto arm = usual_arm(instruction, [&](const Value* value) { return pattern(value); }))
        form.guard = b.both(form.guard, b.CreateICmpEQ(base(instruction.getOperand(0), segment), b.getInt1(*arm == 1)));
      if (needs_wrap_test(instruction, pattern(instruction.getOperand(0)), layout))
        form.guard = b.both(form.guard, does_not_wrap(instruction, segment));
    }
  }
  forms_[&instruction] = form;
  bool meets_edges = isa<MinMaxIntrinsic>(instruction) || instruction.isIntDivRem();
  if (known.is_guarded() && meets_edges && mask != b.all_lanes()) excuse_inactive_lanes(instruction);
}

// The lanes that a clamp moves, or that lie past the end of a row, are often those that a test has switched off.
void GangValues::excuse_inactive_lanes(Instruction& instruction) {
  auto in_active_lanes = [&] {
    Value* exact = vector_again(instruction);
    Value* strays = b.to_mask(b.CreateICmpNE(exact, vector_of_bases(&instruction)));
    return Values{b.CreateIsNull(b.CreateAnd(strays, mask))};
  };
  Value* holds = b.choose(guard(&instruction), [&] { return Values{b.getTrue()}; }, in_active_lanes)[0];
  forms_[&instruction].guard = holds;
}

// Flags such as `disjoint` hold for active lanes only, and a segment's first lane may be inactive.
Value* GangValues::compute_base(Instruction& instruction, unsigned segment) {
  auto operand = [&](unsigned index) { return base(instruction.getOperand(index), segment); };
  if (is_addition(&instruction)) return b.CreateAdd(operand(0), operand(1));
  if (isa<MinMaxIntrinsic>(instruction) && pattern(&instruction).stride != 0)
    return operand(pattern(instruction.getOperand(0)).is_flat());
  if (is_ring(instruction)) return operand(0);
  if (auto arm = usual_arm(instruction, [&](const Value* value) { return pattern(value); });
      arm && pattern(&instruction).is_guarded())
    return operand(*arm);
  if (is_sign_extension(&instruction)) return b.CreateSExt(operand(0), instruction.getType());
  Instruction* copy = instruction.clone();
  for (unsigned index = 0; index < copy->getNumOperands(); index++) copy->setOperand(index, operand(index));
  copy->dropPoisonGeneratingAnnotations();
  return folded(b.Insert(copy));
}

// If neither end of a segment is past the bound, and they are in order, no lane between them is.
Value* GangValues::is_not_clamped(MinMaxIntrinsic& clamp, unsigned segment) {
  Value *index = clamp.getLHS(), *bound = clamp.getRHS();
  if (pattern(index).is_flat()) std::swap(index, bound);
  Value* first = base(index, segment);
  unsigned bits = first->getType()->getIntegerBitWidth();
  APInt span(bits, pattern(index).stride * (layout.segment - 1));
  Value* last = b.CreateAdd(first, b.getInt(span));
  Value* in_order = clamp.isSigned() ? b.CreateICmpSLE(first, b.getInt(APInt::getSignedMaxValue(bits) - span))
                                     : b.CreateICmpULE(first, b.getInt(APInt::getMaxValue(bits) - span));
  return b.CreateAnd(in_order, b.CreateICmp(ICmpInst::getNonStrictPredicate(clamp.getPredicate()),
                                            clamp.isMin() ? last : first, base(bound, segment)));
}

// In `i = (i + 1) % n`, most trips have nothing to divide. One that has fails the guard, and `i` gets new bases.
bool GangValues::is_ring(Instruction& remainder) const {
  if (!is_contained({Instruction::SRem, Instruction::URem}, remainder.getOpcode()) ||
      !is_addition(remainder.getOperand(0)))
    return false;
  auto* counter = dyn_cast<PHINode>(split_constant(remainder.getOperand(0)).first);
  auto leads_to_counter = [&](User* user) {
    return user == counter || (isa<SelectInst>(user) && is_contained(user->users(), counter));
  };
  return counter && pattern(counter).is_guarded() && pattern(&remainder).is_guarded() &&
         any_of(remainder.users(), leads_to_counter);
}

// Where neither number is negative, signed and unsigned division agree.
Value* GangValues::stays_in_row(Instruction& division, unsigned segment) {
  Value *first = base(division.getOperand(0), segment), *row = base(division.getOperand(1));
  Constant* span = ConstantInt::get(first->getType(), pattern(division.getOperand(0)).stride * (layout.segment - 1));
  if (is_ring(division)) {
    Value* room = b.CreateSub(b.CreateBinaryIntrinsic(Intrinsic::smax, row, span), span);
    return b.CreateICmpULT(first, room);
  }
  bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
  Value* column = is_signed ? b.CreateSRem(first, row) : b.CreateURem(first, row);
  return b.CreateAnd(b.CreateIsNotNeg(b.CreateOr(b.CreateOr(first, row), b.CreateAdd(first, span))),
                     b.CreateICmpULT(b.CreateAdd(column, span), row));
}

Value* GangValues::does_not_wrap(Instruction& instruction, unsigned segment) {
  Value* first = base(instruction.getOperand(0), segment);
  unsigned bits = first->getType()->getIntegerBitWidth();
  APInt span(bits, pattern(instruction.getOperand(0)).stride * (layout.segment - 1), /*isSigned=*/true);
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
    operands.push_back(stays_scalar && pattern(use).is_uniform() ? base(use) : vector(use, recomputed));
  }
  return folded(emit_vector_arithmetic(b, instruction, operands, mask));
}

}  // namespace heddle::compiler::simd
