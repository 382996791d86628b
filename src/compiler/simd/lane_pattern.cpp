// Strides follow from arithmetic modulo 2^n, which needs no promise from the program. Only widening and shifting
// right can break one, by exposing a wrap between two lanes. A value is *contained* if its lanes differ only in
// bits that are zero in its base, as `threadIdx.x` does. It cannot wrap, and its high bits are those of its base,
// which is what makes `threadIdx.x / 32` and `threadIdx.x < 128` uniform. Any other value gets a test at run time.
//
//   t = threadIdx.x          stride 1, 5 zeros: contained, in a gang of 32
//   i = start + t            stride 1, no zeros
//   t >> 5                   uniform
//   a + 4 * sext(i)          stride 4, guarded: `i` might pass INT_MAX between two lanes
#include "compiler/simd/lane_pattern.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr unsigned kMostZeros = 30;  ///< Stands for "all".
/// Each use of a guarded value's vector computes it again, so this bounds that code. No kernel of bench/workloads
/// changes at half or twice this.
constexpr unsigned kDeepestGuard = 20;
/// Keeps a whole gang's span within 32 bits, which the tests for a wrap rely on.
constexpr int64_t kLargestStride = int64_t{1} << 24;

unsigned bits_of(const Value& value) { return value.getType()->getScalarSizeInBits(); }

std::optional<int64_t> small_constant(const Value* value) {
  const auto* constant = dyn_cast<ConstantInt>(value);
  return constant ? constant->getValue().trySExtValue() : std::nullopt;
}

/// How many low bits differ within a segment, if the value is contained.
std::optional<unsigned> lane_bits(LanePattern pattern, unsigned bits, const Layout& layout) {
  if (pattern.is_varying() || pattern.stride < 0) return std::nullopt;
  unsigned needed = bit_width(static_cast<uint64_t>(pattern.stride) * (layout.segment - 1));
  return needed <= pattern.zeros && needed < bits ? std::optional(needed) : std::nullopt;
}

class Inference {
 public:
  Inference(Instruction& instruction, PatternLookup pattern_of, const PatternContext& context)
      : i_(instruction), pattern_of_(pattern_of), context_(context), layout_(context.layout) {}

  LanePattern run() {
    if (layout_.width == 1) return LanePattern::uniform();
    if (auto access = ThreadAccess::of(i_)) return accessed(*access);
    if (auto primitive = primitive_of(&i_)) return of_primitive(*primitive);
    if (is_warp_or_thread_call(&i_)) return LanePattern::varying();
    if (isa<IntToPtrInst, ExtractValueInst>(i_)) return operand(0);
    auto all = [&](auto test) { return all_of(i_.operands(), [&](Value* v) { return (pattern_of_(v).*test)(); }); };
    if (all(&LanePattern::is_uniform)) return LanePattern::uniform(zeros());
    if (all(&LanePattern::is_flat)) return isSafeToSpeculativelyExecute(&i_) ? affine(0) : LanePattern::varying();
    if (any_of(i_.operands(), [&](Value* v) { return pattern_of_(v).is_varying(); })) return LanePattern::varying();
    if (bits_of(i_) > 64 || bits_of(*i_.getOperand(0)) > 64) return LanePattern::varying();
    bool is_level = all_of(i_.operands(), [&](Value* v) { return pattern_of_(v).stride == 0; });
    if (!is_level) return strided();
    bool may_be_address = i_.getType()->isIntegerTy() && bits_of(i_) >= 32 &&
                          isa<BinaryOperator, CastInst, SelectInst, MinMaxIntrinsic>(i_);
    return may_be_address && (!i_.isIntDivRem() || operand(1).is_uniform()) ? affine(0) : LanePattern::varying();
  }

 private:
  LanePattern operand(unsigned index) const { return pattern_of_(i_.getOperand(index)); }
  std::optional<int64_t> constant(unsigned index) const { return small_constant(i_.getOperand(index)); }

  unsigned zeros() const {
    auto of = [&](unsigned index) -> unsigned { return operand(index).zeros; };
    auto count = [&] { return static_cast<unsigned>(constant(1).value_or(0)); };
    switch (i_.getOpcode()) {
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Or:
      case Instruction::Xor: return std::min(of(0), of(1));
      case Instruction::And: return std::max(of(0), of(1));
      case Instruction::Mul: return std::min(of(0) + of(1), kMostZeros);
      case Instruction::Shl: return std::min(of(0) + count(), kMostZeros);
      case Instruction::LShr:
      case Instruction::AShr: return constant(1) ? of(0) - std::min(of(0), count()) : 0;
      case Instruction::Trunc:
      case Instruction::ZExt:
      case Instruction::SExt: return of(0);
      case Instruction::Select: return std::min(of(1), of(2));
      default: return 0;
    }
  }

  LanePattern with_stride(int64_t stride, unsigned zeros) const {
    if (stride == 0 && layout_.segments() == 1) return LanePattern::uniform(zeros);
    return {LanePattern::Affine, static_cast<uint8_t>(zeros), 0, stride};
  }

  /// The instruction applied to its operands' bases gives the base of its result.
  LanePattern affine(uint64_t raw_stride, bool needs_test = false) const {
    int64_t stride = raw_stride ? SignExtend64(raw_stride, bits_of(i_)) : 0;
    unsigned depth = 0;
    for (Value* value : i_.operands()) depth = std::max<unsigned>(depth, pattern_of_(value).guard_depth);
    bool guarded = needs_test || depth != 0 ||
                   (stride != 0 && (isa<MinMaxIntrinsic>(i_) || needs_wrap_test(i_, operand(0), layout_)));
    if (stride > kLargestStride || stride < -kLargestStride || (stride != 0 && bits_of(i_) < 8) ||
        (guarded && (depth == kDeepestGuard || bits_of(i_) < 8)))
      return LanePattern::varying();
    if (!guarded) return with_stride(stride, zeros());
    return {LanePattern::Affine, static_cast<uint8_t>(zeros()), static_cast<uint8_t>(depth + 1), stride};
  }

  LanePattern strided() const {
    LanePattern a = operand(0);
    auto stride = static_cast<uint64_t>(a.stride);
    if (is_addition(&i_)) return affine(a.stride + operand(1).stride);
    if (isa<MinMaxIntrinsic>(i_)) return clamped();
    unsigned bits = bits_of(*i_.getOperand(0));
    bool has_room = bits >= 40 || std::abs(a.stride) * layout_.segment < (int64_t{1} << bits) / 4;
    switch (i_.getOpcode()) {
      case Instruction::Sub: return affine(a.stride - operand(1).stride);
      case Instruction::Mul: return constant(1) ? affine(stride * *constant(1)) : LanePattern::varying();
      case Instruction::Shl: return constant(1) ? affine(stride << (*constant(1) & 63)) : LanePattern::varying();
      case Instruction::Trunc: return affine(stride);
      case Instruction::ZExt:
      case Instruction::SExt: return has_room ? affine(stride) : LanePattern::varying();
      case Instruction::LShr:
      case Instruction::AShr: return has_room ? shifted_right(a) : LanePattern::varying();
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: return bitwise();
      case Instruction::ICmp: return compared();
      case Instruction::SDiv:
      case Instruction::UDiv: return divides_rows() ? affine(0, true) : LanePattern::varying();
      case Instruction::SRem:
      case Instruction::URem: return divides_rows() ? affine(stride, true) : LanePattern::varying();
      case Instruction::Select: return selected();
      default: return LanePattern::varying();
    }
  }

  /// `i / width` and `i % width`, where most segments lie within one row. A short row is better left to vectors.
  bool divides_rows() const {
    int64_t span = operand(0).stride * layout_.segment;
    return span > 0 && bits_of(i_) >= 32 && operand(1).is_uniform() && constant(1).value_or(kLargestStride) >= 8 * span;
  }

  LanePattern selected() const {
    if (!operand(0).is_flat()) return LanePattern::varying();
    if (auto arm = usual_arm(i_, pattern_of_)) return affine(operand(*arm).stride);
    return operand(1).stride == operand(2).stride ? affine(operand(1).stride) : LanePattern::varying();
  }

  /// An index that is clamped to an array is left as it is by all segments but those at the ends.
  LanePattern clamped() const {
    LanePattern a = operand(0), b = operand(1);
    int64_t stride = a.stride + b.stride;
    return (a.is_flat() || b.is_flat()) && stride > 0 && bits_of(i_) >= 32 ? affine(stride) : LanePattern::varying();
  }

  LanePattern shifted_right(LanePattern a) const {
    int64_t count = constant(1).value_or(-1);
    if (count < 0 || count > 62) return LanePattern::varying();
    if (auto low = lane_bits(a, bits_of(i_), layout_); low && *low <= count) return affine(0);
    return a.stride % (int64_t{1} << count) == 0 ? affine(a.stride >> count) : LanePattern::varying();
  }

  LanePattern bitwise() const {
    bool is_and = i_.getOpcode() == Instruction::And;
    for (unsigned side : {0, 1}) {
      LanePattern a = operand(side), b = operand(1 - side);
      auto low = lane_bits(a, bits_of(i_), layout_);
      if (low && b.is_flat() && b.zeros >= *low) return affine(is_and ? 0 : a.stride);
    }
    LanePattern a = operand(0);
    if (!constant(1)) return LanePattern::varying();
    int64_t mask = *constant(1), span = a.stride * (layout_.segment - 1);
    if (!is_and) return mask == -1 && i_.getOpcode() == Instruction::Xor ? affine(-a.stride) : LanePattern::varying();
    if (auto low = lane_bits(a, bits_of(i_), layout_)) {
      int64_t moving = ((int64_t{1} << *low) - 1) & -(a.stride & -a.stride);
      return (mask & moving) == moving ? affine(a.stride) : LanePattern::varying();
    }
    return mask > 0 && isMask_64(mask) && span > 0 && span < mask / 8 ? affine(a.stride) : LanePattern::varying();
  }

  /// A bound on a boundary between segments divides none of them.
  LanePattern compared() const {
    bool keep_step = operand(0).stride == operand(1).stride && !operand(0).is_guarded() && !operand(1).is_guarded();
    if (keep_step && cast<ICmpInst>(i_).isEquality()) return affine(0);
    for (unsigned side : {0, 1}) {
      LanePattern bound = operand(1 - side);
      auto low = lane_bits(operand(side), bits_of(*i_.getOperand(0)), layout_);
      if (!low || !bound.is_flat()) continue;
      auto predicate = side ? cast<ICmpInst>(i_).getSwappedPredicate() : cast<ICmpInst>(i_).getPredicate();
      if ((ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)) && bound.zeros >= *low) return affine(0);
      auto last = constant(1 - side);
      if ((ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) && last &&
          countr_one(static_cast<uint64_t>(*last)) >= static_cast<int>(*low))
        return affine(0);
    }
    return LanePattern::varying();
  }

  LanePattern accessed(const ThreadAccess& access) const {
    LanePattern address = pattern_of_(access.address());
    if (!access.is_load() || access.space() == Space::Local || !address.is_flat()) return LanePattern::varying();
    if (context_.across_gangs && !access.is_invariant()) return LanePattern::varying();
    return address.is_uniform() ? LanePattern::uniform() : with_stride(0, 0);
  }

  LanePattern special(Special which) const {
    bool of_block = which == Special::BlockX && context_.batched;
    bool of_thread =
        is_contained({Special::ThreadX, Special::ThreadY, Special::ThreadZ, Special::Lane, Special::Warp}, which);
    if (context_.across_gangs && (of_thread || of_block)) return LanePattern::varying();
    if (!of_thread || which == Special::Warp) return LanePattern::uniform();
    if (which == Special::Lane) return with_stride(1, layout_.segments() == 1 ? kMostZeros : Log2_32(layout_.segment));
    if (!layout_.follows_rows()) return LanePattern::varying();
    if (which == Special::ThreadX) return with_stride(1, Log2_32(layout_.segment));
    unsigned period = layout_.row * (which == Special::ThreadZ ? layout_.block[1] : 1);
    return period % layout_.width == 0 ? LanePattern::uniform() : with_stride(0, 0);
  }

  LanePattern of_primitive(Primitive primitive) const {
    auto uniform_if = [&](bool condition) {
      return condition && !context_.across_gangs ? LanePattern::uniform() : LanePattern::varying();
    };
    switch (primitive) {
      case Primitive::Special: return special(static_cast<Special>(*constant(0)));
      case Primitive::GridId:
      case Primitive::VariableAddress:
      case Primitive::ParameterWindow: return LanePattern::uniform();
      case Primitive::LocalAddress:
        return context_.across_gangs ? LanePattern::varying() : with_stride(context_.frame_bytes, 0);
      case Primitive::SharedWindow: return context_.across_gangs ? LanePattern::varying() : LanePattern::uniform(7);
      case Primitive::Argument: return uniform_if(*constant(1) != 0);
      case Primitive::ActiveMask:
      case Primitive::BarrierCount: return uniform_if(true);
      case Primitive::IsShared:
      case Primitive::IsLocal: return uniform_if(operand(0).is_uniform());
      case Primitive::Shuffle:  // Not by its value alone: a lane that has left, or never was, gives zero.
        return uniform_if(operand(1).is_uniform());
      case Primitive::Ballot: return uniform_if(operand(1).is_uniform());
      case Primitive::Reduce: return uniform_if(operand(2).is_uniform());
      default: return LanePattern::varying();
    }
  }

  Instruction& i_;
  PatternLookup pattern_of_;
  const PatternContext& context_;
  const Layout& layout_;
};

}  // namespace

bool is_addition(const Value* value) {
  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(value);
  return disjoint ? disjoint->isDisjoint() : isa<Instruction>(value) && Operator::getOpcode(value) == Instruction::Add;
}

// Lowering puts a division's result beside what a divisor of 0 or -1 gives.
std::optional<unsigned> usual_arm(const Instruction& select, PatternLookup pattern_of) {
  if (!isa<SelectInst>(select)) return std::nullopt;
  LanePattern first = pattern_of(select.getOperand(1)), second = pattern_of(select.getOperand(2));
  if (first.stride == second.stride || first.guard_depth == second.guard_depth) return std::nullopt;
  return first.guard_depth > second.guard_depth ? 1 : 2;
}

bool is_sign_extension(const Value* value) {
  return isa<SExtInst>(value) || (isa<ZExtInst>(value) && cast<ZExtInst>(value)->hasNonNeg());
}

LanePattern constant_pattern(const Value& constant) {
  const auto* integer = dyn_cast<ConstantInt>(&constant);
  return LanePattern::uniform(integer ? std::min(integer->getValue().countr_zero(), kMostZeros) : 0);
}

LanePattern infer_pattern(Instruction& instruction, PatternLookup pattern_of, const PatternContext& context) {
  return Inference(instruction, pattern_of, context).run();
}

LanePattern either(LanePattern a, LanePattern b) {
  if (a.is_varying() || b.is_varying() || a.is_guarded() || b.is_guarded() || a.stride != b.stride)
    return LanePattern::varying();
  return {std::max(a.kind, b.kind), std::min(a.zeros, b.zeros), 0, a.stride};
}

LanePattern either_trip(LanePattern a, LanePattern b) {
  if ((a.is_guarded() || b.is_guarded()) && a.stride == b.stride && a.stride != 0)
    return {LanePattern::Affine, 0, 1, a.stride};
  return either(a, b);
}

bool needs_wrap_test(const Instruction& instruction, LanePattern operand, const Layout& layout) {
  constexpr unsigned kExposing[] = {Instruction::ZExt, Instruction::SExt, Instruction::LShr, Instruction::AShr,
                                    Instruction::And};
  return is_contained(kExposing, instruction.getOpcode()) && operand.stride != 0 &&
         !lane_bits(operand, bits_of(*instruction.getOperand(0)), layout);
}

}  // namespace heddle::compiler::simd
