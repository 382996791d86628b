// A comparison of an index with a bound is settled by a segment's first and last lanes. Only at an edge of the data
// does it take a vector. For `i < n` in a gang of 8:
//
//   mask = first + 7 < n (in 64 bits, so that it cannot wrap)  ?  all lanes  :  compare <first .. first + 7> with n
#include "compiler/simd/conditions.h"

#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using namespace PatternMatch;

// A wrong guess by either costs only a vector comparison. No kernel of bench/workloads changes at half or twice them.
constexpr unsigned kDeepestLogic = 6;      ///< Both edges of three axes.
constexpr int64_t kLargestLowerEdge = 64;  ///< A stencil's radius is below it, and an array's length above.

/// `index < bound`, `index >= bound` and the like, where only `index` differs within a segment.
struct Comparison {
  Value *index, *bound;
  CmpInst::Predicate predicate;

  static std::optional<Comparison> of(const Plan& plan, Value* condition) {
    auto* compare = dyn_cast<ICmpInst>(condition);
    if (!compare || compare->isEquality()) return std::nullopt;
    Comparison result{compare->getOperand(0), compare->getOperand(1), compare->getPredicate()};
    if (plan.pattern(result.index).is_flat()) result = {result.bound, result.index, compare->getSwappedPredicate()};
    return plan.pattern(result.bound).is_flat() ? std::optional(result) : std::nullopt;
  }

  bool is_signed() const { return CmpInst::isSigned(predicate); }
  bool is_true_below() const { return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate); }
  /// A small constant is a lower edge, which most indices are above. Any other bound is an upper edge.
  bool is_likely_below() const {
    auto* constant = dyn_cast<ConstantInt>(bound);
    return !constant || constant->getValue().abs().ugt(kLargestLowerEdge);
  }
  /// The relation to the bound that is likely.
  CmpInst::Predicate likely() const {
    return is_true_below() == is_likely_below() ? predicate : CmpInst::getInversePredicate(predicate);
  }

  /// LLVM merges `x < n && y < n` into `max(x, y) < n`, and `x >= 0 && y >= 0` into `(x | y) >= 0`.
  bool is_merged(Value* value) const {
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(value))
      return extreme->isSigned() == is_signed() && extreme->isMax() == is_likely_below();
    return match(value, m_Or(m_Value(), m_Value())) && !is_addition(value) &&
           ((likely() == CmpInst::ICMP_SGT && match(bound, m_AllOnes())) ||
            (likely() == CmpInst::ICMP_SGE && match(bound, m_Zero())));
  }

  /// The values that must each have the likely relation. Empty unless all are flat or count up through the grid.
  Values parts(const Plan& plan) const {
    Values found, work = {index};
    while (!work.empty() && found.size() < kDeepestLogic) {
      Value* value = work.pop_back_val();
      LanePattern pattern = plan.pattern(value);
      if (!pattern.is_flat() && is_merged(value)) {
        work.append({cast<User>(value)->getOperand(0), cast<User>(value)->getOperand(1)});
      } else if (pattern.is_flat() ||
                 (pattern.kind == LanePattern::Affine && pattern.stride > 0 && depends_on(value, Special::BlockX))) {
        found.push_back(value);
      } else {
        return {};
      }
    }
    return work.empty() && index->getType()->getIntegerBitWidth() >= 32 ? found : Values();
  }
};

class Evaluator {
 public:
  explicit Evaluator(GangValues& values) : values_(values), b_(values.b), layout_(values.layout) {}

  /// Null if it takes a vector.
  Value* lanes(Value* condition, unsigned depth) {
    if (values_.pattern(condition).is_flat()) return whole_segments(condition);
    if (auto comparison = Comparison::of(values_.plan, condition)) {
      Values parts = comparison->parts(values_.plan);
      return parts.empty() ? count_below_bound(*comparison) : away_from_edge(condition, *comparison, parts);
    }
    if (Value* lanes = equal_in_step(condition)) return lanes;
    Value *left = nullptr, *right = nullptr;
    if (depth == 0 || !match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) return nullptr;
    left = lanes(left, depth - 1);
    right = left ? lanes(right, depth - 1) : nullptr;
    return !right ? nullptr : match(condition, m_LogicalAnd()) ? b_.CreateAnd(left, right) : b_.CreateOr(left, right);
  }

 private:
  Value* whole_segments(Value* condition) {
    if (values_.pattern(condition).is_uniform()) return b_.CreateSExt(values_.base(condition), b_.mask_type());
    Value* lanes = b_.no_lanes();
    for (unsigned segment = 0; segment < layout_.segments(); segment++) {
      APInt bits = APInt::getBitsSet(layout_.width, segment * layout_.segment, (segment + 1) * layout_.segment);
      lanes = b_.CreateOr(b_.CreateSelect(values_.base(condition, segment), b_.getInt(bits), b_.no_lanes()), lanes);
    }
    return lanes;
  }

  /// Two values with one stride are equal in all lanes of a segment or in none. Null for other conditions.
  Value* equal_in_step(Value* condition) {
    auto* compare = dyn_cast<ICmpInst>(condition);
    if (!compare || !compare->isEquality() || layout_.segments() > 1) return nullptr;
    Value *left = compare->getOperand(0), *right = compare->getOperand(1);
    if (values_.pattern(left).stride == 0 || values_.pattern(left).stride != values_.pattern(right).stride)
      return nullptr;
    auto by_bases = [&] {
      Value* holds = b_.CreateICmp(compare->getPredicate(), values_.base(left), values_.base(right));
      return Values{b_.CreateSExt(holds, b_.mask_type())};
    };
    return b_.choose(b_.both(values_.guard(left), values_.guard(right)), by_bases,
                     [&] { return Values{b_.to_mask(values_.vector_again(*compare))}; })[0];
  }

  /// Whether every lane of a segment has the likely relation. In 64 bits, a last lane that wrapped is past any bound.
  Value* is_as_likely(const Comparison& comparison, Value* part, unsigned segment) {
    Value *first = values_.base(part, segment), *bound = values_.base(comparison.bound, segment);
    int64_t span = values_.pattern(part).stride * (layout_.segment - 1);
    if (span == 0) return b_.CreateICmp(comparison.likely(), first, bound);
    unsigned bits = first->getType()->getIntegerBitWidth();
    if (comparison.is_likely_below() && bits == 32) {
      auto wide = [&](Value* value) { return b_.CreateIntCast(value, b_.getInt64Ty(), comparison.is_signed()); };
      return b_.CreateICmp(comparison.likely(), b_.CreateAdd(wide(first), b_.getInt64(span)), wide(bound));
    }
    APInt highest = (comparison.is_signed() ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)) - span;
    if (comparison.is_likely_below()) {
      Value* last = b_.CreateAdd(first, ConstantInt::get(first->getType(), span));
      auto at_most = comparison.is_signed() ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
      return b_.CreateAnd(b_.CreateICmp(at_most, first, b_.getInt(highest)),
                          b_.CreateICmp(comparison.likely(), last, bound));
    }
    APInt lowest = cast<ConstantInt>(bound)->getValue() + ICmpInst::isGT(comparison.likely());
    if (!comparison.is_signed() && cast<ConstantInt>(bound)->isNegative()) return b_.getFalse();
    return b_.CreateICmpULE(b_.CreateSub(first, b_.getInt(lowest)), b_.getInt(highest - lowest));
  }

  Value* away_from_edge(Value* condition, const Comparison& comparison, const Values& parts) {
    Value* inside = b_.getTrue();
    for (Value* part : parts) {
      inside = b_.both(inside, values_.guard(part));
      for (unsigned segment = 0; segment < layout_.segments(); segment++)
        inside = b_.both(inside, is_as_likely(comparison, part, segment));
    }
    Value* usual = comparison.likely() == comparison.predicate ? b_.all_lanes() : b_.no_lanes();
    auto at_edge = [&] { return Values{b_.to_mask(values_.vector_again(*cast<Instruction>(condition)))}; };
    return b_.choose(inside, [&] { return Values{usual}; }, at_edge)[0];
  }

  /// `threadIdx.x < n` holds in a gang's first `n - base` lanes. Null for other comparisons.
  Value* count_below_bound(const Comparison& comparison) {
    LanePattern pattern = values_.pattern(comparison.index);
    if (b_.target == Isa::Avx512 || layout_.segments() > 1 || !comparison.index->getType()->isIntegerTy(32) ||
        pattern.is_varying() || pattern.is_guarded() || pattern.stride != 1 || pattern.zeros < Log2_32(layout_.width))
      return nullptr;
    auto wide = [&](Value* value) {
      return b_.CreateIntCast(values_.base(value), b_.getInt64Ty(), comparison.is_signed());
    };
    Value* limit = wide(comparison.bound);
    if (ICmpInst::isLE(comparison.predicate) || ICmpInst::isGT(comparison.predicate))
      limit = b_.CreateAdd(limit, b_.getInt64(1));
    Value* below = b_.first_lanes(b_.CreateSub(limit, wide(comparison.index)));
    return comparison.is_true_below() ? below : b_.CreateNot(below);
  }

  GangValues& values_;
  LaneBuilder& b_;
  const Layout& layout_;
};

bool is_edge_test(const Plan& plan, Value* condition, unsigned depth) {
  if (plan.pattern(condition).is_uniform()) return true;
  if (auto comparison = Comparison::of(plan, condition)) return !comparison->parts(plan).empty();
  Value *left = nullptr, *right = nullptr;
  return depth > 0 && match(condition, m_LogicalOp(m_Value(left), m_Value(right))) &&
         is_edge_test(plan, left, depth - 1) && is_edge_test(plan, right, depth - 1);
}

std::optional<bool> usual_answer(const Plan& plan, Value* condition, unsigned depth) {
  if (plan.pattern(condition).is_flat()) return std::nullopt;
  if (auto comparison = Comparison::of(plan, condition)) return comparison->likely() == comparison->predicate;
  Value *left = nullptr, *right = nullptr;
  if (depth == 0 || !match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) return std::nullopt;
  std::optional<bool> first = usual_answer(plan, left, depth - 1), second = usual_answer(plan, right, depth - 1);
  if (!first || !second) return first ? first : second;
  return match(condition, m_LogicalAnd()) ? *first && *second : *first || *second;
}

}  // namespace

std::optional<bool> usual_answer(const Plan& plan, Value* condition) {
  return is_edge_test(plan, condition, kDeepestLogic) ? usual_answer(plan, condition, kDeepestLogic) : std::nullopt;
}

Value* lanes_where(GangValues& values, Value* condition) {
  Value* lanes = Evaluator(values).lanes(condition, kDeepestLogic);
  return lanes ? lanes : values.b.to_mask(values.vector(condition));
}

bool is_edge_test(const Plan& plan, Value* condition) { return is_edge_test(plan, condition, kDeepestLogic); }

}  // namespace heddle::compiler::simd
