#include "compiler/simd/swizzles.h"

#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr int64_t kWord = 4;

/// The stride that `value` would have without its one `xor` with a flat value, or 0.
int64_t stride_under_xor(const Plan& plan, Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !plan.pattern(value).is_varying() || !isa<BinaryOperator, ZExtInst, SExtInst>(value)) return 0;
  Value* rest = instruction->getOperand(0);
  if (isa<CastInst>(value)) return stride_under_xor(plan, rest);
  Value* other = instruction->getOperand(1);
  if (auto* count = dyn_cast<ConstantInt>(other); count && instruction->getOpcode() == Instruction::Shl)
    return count->getZExtValue() < 8 ? stride_under_xor(plan, rest) << count->getZExtValue() : 0;
  if (plan.pattern(rest).is_flat()) std::swap(rest, other);
  if (!plan.pattern(other).is_flat()) return 0;
  if (is_addition(value)) return stride_under_xor(plan, rest);
  return instruction->getOpcode() == Instruction::Xor ? plan.pattern(rest).stride : 0;
}

}  // namespace

bool may_be_swizzled(const Plan& plan, const ThreadAccess& access, Isa isa) {
  return (isa == Isa::Avx2 || isa == Isa::Avx512) && access.bytes() == kWord && !access.is_update() &&
         !access.is_ordered() && access.space() != Space::Local &&
         plan.context.layout.segment >= register_bits(isa) / 32 && stride_under_xor(plan, access.address()) == kWord;
}

SwizzledPlace::SwizzledPlace(LaneBuilder& b, const IndexedPlace& place, const ThreadAccess& access, Value* mask)
    : lanes(register_bits(b.target) / 32), b_(b), mask_(mask) {
  Type* type = place.index->getType()->getScalarType();
  int64_t step = std::max<int64_t>(access.bytes() / place.scale, 1), within_run = (lanes - 1) * step;
  SmallVector<int> firsts;
  for (unsigned lane = 0; lane < b.width; lane++) firsts.push_back(static_cast<int>(lane / lanes * lanes));
  Value* expected = b.CreateXor(b.CreateShuffleVector(place.index, firsts), b.steps(type, step, lanes));
  guard = b.CreateIsNull(b.both(b.to_mask(b.CreateICmpNE(place.index, expected)), mask));
  if (step * place.scale != access.bytes()) guard = b.getFalse();
  Value* orders = b.CreateLShr(b.CreateIntCast(expected, b.vector_type(b.getInt32Ty()), false), Log2_64(step));
  for (unsigned lane = 0; lane < b.width; lane += lanes) {
    starts.push_back(
        place.at(b, b.CreateAnd(b.CreateExtractElement(place.index, lane), ConstantInt::getSigned(type, ~within_run))));
    orders_.push_back(b.slice(orders, lane, lanes));
  }
}

// The instructions read only the low bits of each index.
Value* SwizzledPlace::swizzle(unsigned part, Value* elements) const {
  Intrinsic::ID permute = b_.target == Isa::Avx512 ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd;
  Value* words = b_.CreateBitCast(elements, orders_[part]->getType());
  return b_.CreateBitCast(b_.CreateIntrinsic(permute, {words, orders_[part]}), elements->getType());
}

Value* SwizzledPlace::mask(unsigned part) const {
  return b_.CreateTrunc(b_.CreateLShr(mask_, part * lanes), b_.getIntNTy(lanes));
}

Value* SwizzledPlace::predicate(unsigned part) const {
  Value* active = b_.CreateVectorSplat(lanes, b_.CreateZExt(mask(part), b_.getInt32Ty()));
  Value* on_top = b_.CreateSub(ConstantInt::get(active->getType(), 31), b_.CreateAnd(orders_[part], lanes - 1));
  return b_.CreateIsNeg(b_.CreateShl(active, on_top));
}

}  // namespace heddle::compiler::simd
