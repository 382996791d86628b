// The block's shape is known, so whatever depends only on `threadIdx` can be worked out for every thread, and kept as
// a table. Sums keep such a table apart from their unknown rest. Any other operation gives only a rest, which is the
// same in the lanes that have the same operands.
//
//   value                  table                     classes, in a gang of 8
//   t = threadIdx.x        0 1 2 3 4 5 6 7 ..        no rest
//   2 * t - (t & 1)        0 1 4 5 8 9 12 13 ..      no rest
//   row = top + t / 4      0 0 0 0 1 1 1 1 ..        all lanes
//   row * n                none                      0-3, 4-7
//   row * n + t % 4        0 1 2 3 0 1 2 3 ..        0-3, 4-7: two runs of four elements
//
// Sums are exact modulo 2^n. Widening one is not, if it wraps between two lanes, so the result is then not proved.
#include "compiler/simd/lane_offsets.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// In operations. It bounds the recursion; an index that takes more is a hash.
constexpr unsigned kDeepestIndex = 48;

unsigned bits_of(const Value& value) { return value.getType()->getScalarSizeInBits(); }
bool is_small_integer(const Value* value) { return value->getType()->isIntegerTy() && bits_of(*value) <= 64; }

bool can_evaluate(const Instruction& i) {
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(i);
}

/// What a division by zero gives does not matter, since no active lane makes one.
APInt evaluate(const Instruction& i, ArrayRef<APInt> in) {
  const APInt &a = in[0], &b = in[in.size() > 1];
  if (i.isIntDivRem() && b.isZero()) return b;
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&i))
    return ICmpInst::compare(a, b, extreme->getPredicate()) ? a : b;
  switch (i.getOpcode()) {
    case Instruction::Add: return a + b;
    case Instruction::Sub: return a - b;
    case Instruction::Mul: return a * b;
    case Instruction::And: return a & b;
    case Instruction::Or: return a | b;
    case Instruction::Xor: return a ^ b;
    case Instruction::Shl: return a.shl(b);
    case Instruction::LShr: return a.lshr(b);
    case Instruction::AShr: return a.ashr(b);
    case Instruction::UDiv: return a.udiv(b);
    case Instruction::URem: return a.urem(b);
    case Instruction::SDiv: return a.sdiv(b);
    case Instruction::SRem: return a.srem(b);
    case Instruction::ICmp: return {1, ICmpInst::compare(a, b, cast<ICmpInst>(i).getPredicate())};
    case Instruction::Select: return in[a.isOne() ? 1 : 2];
    case Instruction::SExt: return a.sext(bits_of(i));
    default: return a.zextOrTrunc(bits_of(i));
  }
}

}  // namespace

OffsetAnalysis::OffsetAnalysis(const Plan& plan)
    : plan_(plan), layout_(plan.context.layout), threads_(std::max(layout_.gangs(), 1U) * layout_.width) {}

LaneOffsets OffsetAnalysis::of(Value* address) {
  Form known = form(address, 0);
  auto distance = [&](size_t first, unsigned lane, unsigned leader) {
    return SignExtend64(known.at(first + lane) - known.at(first + leader), bits_of(*address));
  };
  LaneOffsets offsets{.is_proved = known.is_proved};
  offsets.leaders = refine(known.leaders, [&](unsigned lane, unsigned leader) {
    return in_each_gang([&](size_t first) { return distance(first, lane, leader) == distance(0, lane, leader); });
  });
  for (unsigned lane = 0; lane < layout_.width; lane++)
    offsets.distances[lane] = distance(0, lane, offsets.leaders[lane]);
  return offsets;
}

void OffsetAnalysis::narrow(MutableArrayRef<uint32_t> threads, Value* condition, bool truth) {
  Form known = form(condition, 0);
  if (known.has_rest || !known.is_proved || layout_.threads() == 0) return;
  for (size_t thread = 0; thread < threads_; thread++)
    if ((known.at(thread) & 1) != truth) threads[thread / layout_.width] &= ~(1U << thread % layout_.width);
}

OffsetAnalysis::Form OffsetAnalysis::form(Value* value, unsigned depth) {
  if (auto* number = dyn_cast<ConstantInt>(value); number && is_small_integer(value))
    return {.constant = number->getZExtValue(), .has_rest = false};
  if (auto known = forms_.find(value); known != forms_.end()) return known->second;
  auto* instruction = dyn_cast<Instruction>(value);
  std::optional<Form> derived;
  if (instruction && is_small_integer(value) && depth < kDeepestIndex) derived = derive(*instruction, depth + 1);
  LanePattern pattern = plan_.pattern(value);
  return forms_[value] = derived && !(derived->has_rest && pattern.is_uniform()) ? *derived : from_pattern(pattern);
}

std::optional<OffsetAnalysis::Form> OffsetAnalysis::derive(Instruction& i, unsigned depth) {
  auto primitive = primitive_of(&i);
  if (primitive == Primitive::Special) return special(cast<CallInst>(i));
  if (primitive == Primitive::Shuffle && plan_.has_all_lanes(plan_.order.position(i.getParent()))) {
    Form value = form(i.getOperand(0), depth);
    return shuffled(value, form(i.getOperand(1), depth));
  }
  auto load = ThreadAccess::of(i);
  bool is_plain_load = load && load->is_load() && !load->is_ordered() && load->space() != Space::Local;
  SmallVector<Value*, 3> sources;
  if (is_plain_load) sources = {load->address()};
  if (can_evaluate(i)) append_range(sources, isa<CallInst>(i) ? cast<CallInst>(i).args() : i.operands());
  if (sources.empty() || !all_of(sources, is_small_integer)) return std::nullopt;
  SmallVector<Form, 3> in;
  for (Value* source : sources) in.push_back(form(source, depth));

  auto* constant = dyn_cast<ConstantInt>(sources.back());
  if (is_addition(&i)) return sum(in[0], in[1], 1);
  if (i.getOpcode() == Instruction::Sub) return sum(in[0], in[1], ~uint64_t{0});
  if (constant && (i.getOpcode() == Instruction::Mul || i.getOpcode() == Instruction::Shl))
    return sum({.has_rest = false}, in[0], evaluate(i, {APInt(bits_of(i), 1), constant->getValue()}).getZExtValue());
  if (isa<TruncInst>(i)) return in[0];

  Form result{.is_proved = all_of(in, [](const Form& each) { return each.is_proved; }) && !is_plain_load};
  if (!is_plain_load && none_of(in, [](const Form& each) { return each.has_rest; })) {
    SmallVector<APInt, 3> numbers(in.size());
    result.has_rest = false;
    result.table = tabulate([&](size_t thread) {
      for (size_t n = 0; n < in.size(); n++) numbers[n] = APInt(64, in[n].at(thread)).trunc(bits_of(*sources[n]));
      return evaluate(i, numbers).getZExtValue();
    });
  } else if (isa<CastInst>(i) && in[0].table) {
    result.table =
        tabulate([&](size_t thread) { return SignExtend64(in[0].at(thread) - in[0].at(0), bits_of(*sources[0])); });
    result.leaders = in[0].leaders;
    result.is_proved = false;
  } else {
    for (const Form& each : in)
      result.leaders = refine(result.leaders, [&](unsigned lane, unsigned leader) {
        return each.leaders[lane] == each.leaders[leader] &&
               in_each_gang([&](size_t first) { return each.at(first + lane) == each.at(first + leader); });
      });
  }
  return result;
}

/// As `Threads::index` in widen_primitives.cpp has it.
std::optional<OffsetAnalysis::Form> OffsetAnalysis::special(const CallInst& call) const {
  auto which = static_cast<Special>(constant_operand(call, 0));
  if (which != Special::Lane && (which > Special::ThreadZ || layout_.threads() == 0)) return std::nullopt;
  size_t row = layout_.is_1d() ? threads_ : layout_.row ? layout_.row : layout_.block[0];
  size_t rows = layout_.block[2] == 1 ? threads_ : layout_.block[1];
  auto entry = [&](size_t thread) {
    if (which == Special::Lane) return thread % layout_.width;
    return which == Special::ThreadX   ? thread % row
           : which == Special::ThreadY ? thread / row % rows
                                       : thread / row / rows;
  };
  return Form{.table = tabulate(entry), .has_rest = false};
}

std::optional<OffsetAnalysis::Form> OffsetAnalysis::shuffled(const Form& value, const Form& source) const {
  if (source.has_rest) return std::nullopt;
  auto from = [&](size_t thread) { return source.at(thread) % layout_.width; };
  Form result = value;
  result.is_proved &= source.is_proved;
  result.constant = 0;
  result.table = tabulate([&](size_t thread) { return value.at(alignDown(thread, layout_.width) + from(thread)); });
  result.leaders = refine({}, [&](unsigned lane, unsigned leader) {
    return in_each_gang(
        [&](size_t first) { return value.leaders[from(first + lane)] == value.leaders[from(first + leader)]; });
  });
  return result;
}

OffsetAnalysis::Form OffsetAnalysis::from_pattern(LanePattern pattern) const {
  if (pattern.is_uniform()) return {};
  unsigned together = pattern.is_varying() ? 1 : layout_.segment;
  Form result{.is_proved = !pattern.is_guarded()};
  for (unsigned lane = 0; lane < layout_.width; lane++) result.leaders[lane] = lane / together * together;
  if (pattern.stride != 0) result.table = tabulate([&](size_t thread) { return pattern.stride * (thread % together); });
  return result;
}

/// `a + b * factor`
OffsetAnalysis::Form OffsetAnalysis::sum(const Form& a, const Form& b, uint64_t factor) const {
  Form result{.table = a.table,
              .constant = a.constant + b.constant * factor,
              .has_rest = a.has_rest || b.has_rest,
              .is_proved = a.is_proved && b.is_proved};
  result.leaders =
      refine(a.leaders, [&](unsigned lane, unsigned leader) { return b.leaders[lane] == b.leaders[leader]; });
  if (b.table && !a.table && factor == 1) {
    result.table = b.table;
  } else if (b.table) {
    result.table = tabulate([&](size_t thread) { return a.at(thread) + b.at(thread) * factor - result.constant; });
  }
  return result;
}

std::shared_ptr<const OffsetAnalysis::Table> OffsetAnalysis::tabulate(function_ref<uint64_t(size_t)> entry) const {
  auto table = std::make_shared<Table>(threads_);
  for (size_t thread = 0; thread < threads_; thread++) (*table)[thread] = entry(thread);
  return table;
}

Leaders OffsetAnalysis::refine(const Leaders& leaders, function_ref<bool(unsigned, unsigned)> same) const {
  Leaders refined{};
  for (unsigned lane = 0; lane < layout_.width; lane++) {
    unsigned leader = leaders[lane];
    while (leader < lane && (refined[leader] != leader || leaders[leader] != leaders[lane] || !same(lane, leader)))
      leader++;
    refined[lane] = leader;
  }
  return refined;
}

bool OffsetAnalysis::in_each_gang(function_ref<bool(size_t)> test) const {
  for (size_t first = 0; first < threads_; first += layout_.width)
    if (!test(first)) return false;
  return true;
}

}  // namespace heddle::compiler::simd
