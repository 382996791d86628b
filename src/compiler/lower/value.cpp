#include "compiler/lower/value.h"

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler::lower {
namespace {

using llvm::CmpInst;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

llvm::Type* float_type(llvm::IRBuilderBase& builder, unsigned width) {
  return width == 16 ? builder.getHalfTy() : width == 32 ? builder.getFloatTy() : builder.getDoubleTy();
}

std::pair<Val, Val> alike(const Term& a, const Term& b) {
  Val model = a.is_number() ? b.beside({}) : a.beside({});
  std::pair<Val, Val> both = {a.beside(model), b.beside(model)};
  assert(both.first.get()->getType() == both.second.get()->getType() && "operands must have one type");
  return both;
}

Val binary(const Term& left, const Term& right, Instruction::BinaryOps on_integers,
           Instruction::BinaryOps on_floats = Instruction::BinaryOpsEnd) {
  auto [a, b] = alike(left, right);
  assert(!(a.is_float() && on_floats == Instruction::BinaryOpsEnd) && "this operator takes integers");
  // Lowerings are written for any operands, and most of their offsets and shifts turn out to be zero.
  bool zero_is_identity =
      Instruction::isShift(on_integers) || on_integers == Instruction::Add || on_integers == Instruction::Or;
  if (zero_is_identity && b.known() == 0) return a;
  return a.wrap(a.builder().CreateBinOp(a.is_float() ? on_floats : on_integers, a.get(), b.get()));
}

Val compare(Val left, const Term& right, CmpInst::Predicate on_integers, CmpInst::Predicate on_floats) {
  auto [a, b] = alike(left, right);
  return a.wrap(a.builder().CreateCmp(a.is_float() ? on_floats : on_integers, a.get(), b.get()));
}

template <class... Rest>
Val intrinsic(Intrinsic::ID id, Val first, Rest... rest) {
  return first.wrap(first.builder().CreateIntrinsic(id, {first.get()->getType()}, {first.get(), rest.get()...}));
}

}  // namespace

unsigned Val::bits() const { return value_->getType()->getScalarSizeInBits(); }
bool Val::is_float() const { return value_->getType()->isFloatingPointTy(); }

std::optional<uint64_t> Val::known() const {
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value_);
  return integer ? integer->getValue().tryZExtValue() : std::nullopt;
}

Val Val::constant(int64_t number) const {
  if (is_float()) return real_constant(double(number));
  return wrap(builder_->getInt(llvm::APInt(64, number).sextOrTrunc(bits())));
}

Val Val::real_constant(double number) const { return wrap(llvm::ConstantFP::get(value_->getType(), number)); }

Val Val::as_integer() const { return wrap(builder_->CreateBitCast(value_, builder_->getIntNTy(bits()))); }
Val Val::as_float() const { return wrap(builder_->CreateBitCast(value_, float_type(*builder_, bits()))); }

Val Val::resize(unsigned width, bool is_signed) const {
  return wrap(builder_->CreateIntCast(as_integer().get(), builder_->getIntNTy(width), is_signed));
}

Val Val::field(unsigned first, unsigned width) const { return (as_integer() >> first).resize(width); }

Val Val::resize_float(unsigned width) const {
  return wrap(builder_->CreateFPCast(value_, float_type(*builder_, width)));
}

Val Val::to_float(unsigned width, bool is_signed) const {
  return wrap(builder_->CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value_,
                                   float_type(*builder_, width)));
}

Val Val::to_integer(unsigned width, bool is_signed) const {
  return wrap(
      builder_->CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, value_, builder_->getIntNTy(width)));
}

Val Term::beside(Val other) const {
  if (!is_number()) return value_;
  assert(other.get() && "a number needs a value to take its type from");
  return real_ ? other.real_constant(*real_) : other.constant(integer_);
}

Val operator+(const Term& a, const Term& b) { return binary(a, b, Instruction::Add, Instruction::FAdd); }
Val operator-(const Term& a, const Term& b) { return binary(a, b, Instruction::Sub, Instruction::FSub); }
Val operator*(const Term& a, const Term& b) { return binary(a, b, Instruction::Mul, Instruction::FMul); }
Val operator/(const Term& a, const Term& b) { return binary(a, b, Instruction::UDiv, Instruction::FDiv); }
Val operator%(const Term& a, const Term& b) { return binary(a, b, Instruction::URem); }
Val operator&(const Term& a, const Term& b) { return binary(a, b, Instruction::And); }
Val operator|(const Term& a, const Term& b) { return binary(a, b, Instruction::Or); }
Val operator^(const Term& a, const Term& b) { return binary(a, b, Instruction::Xor); }
Val operator<<(const Term& a, const Term& b) { return binary(a, b, Instruction::Shl); }
Val operator>>(const Term& a, const Term& b) { return binary(a, b, Instruction::LShr); }
Val operator-(Val a) { return a.is_float() ? a.wrap(a.builder().CreateFNeg(a.get())) : 0 - a; }
Val operator~(Val a) { return a ^ -1; }
Val signed_divide(Val a, Val b) { return binary(a, b, Instruction::SDiv); }
Val signed_remainder(Val a, Val b) { return binary(a, b, Instruction::SRem); }

Val shift_right(Val a, const Term& count, bool is_signed) {
  return binary(a, count, is_signed ? Instruction::AShr : Instruction::LShr);
}

Val equal(Val a, const Term& b) { return compare(a, b, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ); }
Val unequal(Val a, const Term& b) { return compare(a, b, CmpInst::ICMP_NE, CmpInst::FCMP_ONE); }
Val operator<(Val a, const Term& b) { return less(a, b, false); }
Val operator<=(Val a, const Term& b) { return compare(a, b, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE); }
Val operator>(Val a, const Term& b) { return compare(a, b, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT); }
Val operator>=(Val a, const Term& b) { return compare(a, b, CmpInst::ICMP_UGE, CmpInst::FCMP_OGE); }
Val is_nan(Val a) { return a.wrap(a.builder().CreateFCmpUNO(a.get(), a.constant(0).get())); }
Val sign_bit(Val a) { return less(a.as_integer(), 0, true); }

Val less(Val a, const Term& b, bool is_signed) {
  return compare(a, b, is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, CmpInst::FCMP_OLT);
}

Val select(Val condition, const Term& if_true, const Term& if_false) {
  auto [a, b] = alike(if_true, if_false);
  if (std::optional<uint64_t> truth = condition.known()) return *truth ? a : b;
  return a.wrap(a.builder().CreateSelect(condition.get(), a.get(), b.get()));
}

Val concatenate(Val low, Val high) {
  unsigned width = low.bits() + high.bits();
  return low.resize(width) | high.resize(width) << low.bits();
}

Val min(Val a, const Term& b, bool is_signed) {
  if (a.known() && b.beside(a).known()) return select(less(a, b, is_signed), a, b);
  return intrinsic(a.is_float() ? Intrinsic::minimumnum
                   : is_signed  ? Intrinsic::smin
                                : Intrinsic::umin,
                   a, b.beside(a));
}

Val max(Val a, const Term& b, bool is_signed) {
  return intrinsic(a.is_float() ? Intrinsic::maximumnum
                   : is_signed  ? Intrinsic::smax
                                : Intrinsic::umax,
                   a, b.beside(a));
}

Val signed_clamp(Val a, int64_t low, int64_t high) { return min(max(a, low, true), high, true); }

Val abs(Val a) {
  return a.is_float() ? intrinsic(Intrinsic::fabs, a) : intrinsic(Intrinsic::abs, a, a.wrap(a.builder().getFalse()));
}

Val saturating_add(Val a, Val b) { return intrinsic(Intrinsic::sadd_sat, a, b); }
Val saturating_subtract(Val a, Val b) { return intrinsic(Intrinsic::ssub_sat, a, b); }
Val count_ones(Val a) { return intrinsic(Intrinsic::ctpop, a); }
Val leading_zeros(Val a) { return intrinsic(Intrinsic::ctlz, a, a.wrap(a.builder().getFalse())); }
Val reversed_bits(Val a) { return intrinsic(Intrinsic::bitreverse, a); }
Val funnel_left(Val high, Val low, Val count) { return intrinsic(Intrinsic::fshl, high, low, count); }
Val funnel_right(Val high, Val low, Val count) { return intrinsic(Intrinsic::fshr, high, low, count); }

Val fma(Val a, const Term& b, const Term& c) { return intrinsic(Intrinsic::fma, a, b.beside(a), c.beside(a)); }
Val canonicalize(Val a) { return intrinsic(Intrinsic::canonicalize, a); }
Val sqrt(Val a) { return intrinsic(Intrinsic::sqrt, a); }
Val copysign(const Term& magnitude, Val sign) { return intrinsic(Intrinsic::copysign, magnitude.beside(sign), sign); }
Val round_to_even(Val a) { return intrinsic(Intrinsic::roundeven, a); }
Val floor(Val a) { return intrinsic(Intrinsic::floor, a); }
Val ceil(Val a) { return intrinsic(Intrinsic::ceil, a); }
Val trunc(Val a) { return intrinsic(Intrinsic::trunc, a); }

}  // namespace heddle::compiler::lower
