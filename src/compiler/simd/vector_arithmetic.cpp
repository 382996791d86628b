#include "compiler/simd/vector_arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/simd/lane_pattern.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

Value* divide(LaneBuilder& b, BinaryOperator& scalar, Value* dividend, Value* divisor, Value* mask) {
  Instruction::BinaryOps opcode = scalar.getOpcode();
  Type* type = dividend->getType();
  auto* constant = dyn_cast<ConstantInt>(scalar.getOperand(1));
  if (constant && !constant->isZero() && !constant->isMinusOne()) return b.CreateBinOp(opcode, dividend, divisor);
  Value* common = getSplatValue(divisor);
  if (!common) divisor = b.blend(mask, divisor, ConstantInt::get(type, 1));
  if (type->getScalarSizeInBits() > 32) return b.CreateBinOp(opcode, dividend, divisor);

  // A quotient of 32-bit numbers is never so close below a whole number that a double rounds up to it.
  bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  auto real = [&](Value* value) {
    return b.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value,
                        value->getType()->getWithNewType(b.getDoubleTy()));
  };
  Value *numerator = real(dividend), *ratio = nullptr;
  if (common) {  // The reciprocal is a little too large, so that a whole quotient is never missed from below.
    Value* reciprocal = b.CreateFDiv(ConstantFP::get(b.getDoubleTy(), 1 + 0x1p-50), real(common));
    ratio = b.CreateFMul(numerator, b.splat(reciprocal));
  } else {
    ratio = b.CreateFDiv(numerator, real(divisor));
  }
  Value* quotient = b.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  bool is_remainder = opcode == Instruction::SRem || opcode == Instruction::URem;
  return is_remainder ? b.CreateSub(dividend, b.CreateMul(quotient, divisor)) : quotient;
}

/// An index that goes round a ring, as in `(i + 1) % n`, is seldom more than one turn ahead.
Value* go_round(LaneBuilder& b, BinaryOperator& scalar, Value* dividend, Value* divisor, Value* mask) {
  Value* less = b.CreateBinaryIntrinsic(Intrinsic::umin, dividend, b.CreateSub(dividend, divisor));
  Value* is_far = b.CreateOr(b.CreateICmpUGE(less, divisor), b.CreateIsNeg(b.CreateOr(dividend, divisor)));
  return b.choose(
      b.CreateIsNull(b.both(b.to_mask(is_far), mask)), [&] { return Values{less}; },
      [&] { return Values{divide(b, scalar, dividend, divisor, mask)}; })[0];
}

bool may_go_round(const Instruction& scalar, Value* divisor) {
  return is_contained({Instruction::SRem, Instruction::URem}, scalar.getOpcode()) && !isa<Constant>(divisor) &&
         getSplatValue(divisor) && is_addition(scalar.getOperand(0));
}

Value* convert_saturating(LaneBuilder& b, Value* real, Type* type, bool is_signed) {
  unsigned bits = type->getScalarSizeInBits();
  double limit = std::ldexp(1.0, static_cast<int>(bits) - is_signed);
  Constant *above = ConstantFP::get(real->getType(), limit),
           *least = ConstantFP::get(real->getType(), is_signed ? -limit : 0);
  Value* raised = b.CreateSelect(b.CreateFCmpOLT(real, least), least, real);
  Value* in_range = b.CreateSelect(b.CreateFCmpOLT(real, above), raised, Constant::getNullValue(real->getType()));
  Value* converted = b.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, in_range, type);
  APInt most = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  return b.CreateSelect(b.CreateFCmpOGE(real, above), ConstantInt::get(type, most), converted);
}

/// Puts each half in the significand of a large double and takes the large parts away. Only the last sum rounds.
Value* signed_64_to_double(LaneBuilder& b, Value* integer, Type* type) {
  Value* low = b.CreateBitCast(b.CreateOr(b.CreateAnd(integer, 0xffffffff), 0x4330000000000000), type);
  Value* high = b.CreateBitCast(b.CreateXor(b.CreateLShr(integer, 32), 0x4530000080000000), type);
  return b.CreateFAdd(b.CreateFSub(high, ConstantFP::get(type, 0x1p84 + 0x1p63 + 0x1p52)), low);
}

}  // namespace

Value* emit_vector_arithmetic(LaneBuilder& b, Instruction& scalar, const Values& operands, Value* mask) {
  Type* type = b.vector_type(scalar.getType());
  Type* from = operands[0]->getType()->getScalarType();
  if (auto* call = dyn_cast<IntrinsicInst>(&scalar)) {
    Intrinsic::ID id = call->getIntrinsicID();
    bool saturates = id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat;
    if (saturates && b.target != Isa::Neon && (from->isFloatTy() || from->isDoubleTy()))
      return convert_saturating(b, operands[0], type, id == Intrinsic::fptosi_sat);
    return b.CreateIntrinsic(type, id, operands);
  }
  if (scalar.isIntDivRem() && may_go_round(scalar, operands[1]))
    return go_round(b, cast<BinaryOperator>(scalar), operands[0], operands[1], mask);
  if (scalar.isIntDivRem()) return divide(b, cast<BinaryOperator>(scalar), operands[0], operands[1], mask);
  if (isa<SIToFPInst>(scalar) && from->isIntegerTy(64) && scalar.getType()->isDoubleTy() &&
      (b.target == Isa::Avx2 || b.target == Isa::Sse4))
    return signed_64_to_double(b, operands[0], type);
  if (isa<UIToFPInst>(scalar) && scalar.hasNonNeg()) return b.CreateSIToFP(operands[0], type);
  if (auto* conversion = dyn_cast<CastInst>(&scalar)) return b.CreateCast(conversion->getOpcode(), operands[0], type);
  if (auto* comparison = dyn_cast<CmpInst>(&scalar))
    return b.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
  if (isa<SelectInst>(scalar)) return b.CreateSelect(operands[0], operands[1], operands[2]);
  return b.CreateNAryOp(scalar.getOpcode(), operands);
}

}  // namespace heddle::compiler::simd
