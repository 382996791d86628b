#include "profile/model/addresses.h"

#include <algorithm>
#include <bit>

namespace heddle::profile {
namespace {

using Kind = ptx::Operand::Kind;

constexpr unsigned kWidestAccess = 16;
constexpr int kDeepestSum = 24;

unsigned alignment_of_number(uint64_t number) { return 1U << std::countr_zero(number | kWidestAccess); }

bool is_integer_arithmetic(const Step& step) {
  return step.writes.size() == 1 && !step.form.has("hi") && !step.form.has("sat") &&
         std::ranges::none_of(step.form.types, ptx::is_float);
}

Sum plus(Sum sum, const Sum& other, uint64_t factor = 1) {
  for (auto [term, multiple] : other.terms) sum.terms[term] += multiple * factor;
  sum.constant += other.constant * factor;
  return sum;
}

}  // namespace

Addresses::Addresses(const Code& code, const ptx::Function& kernel)
    : kernel_(kernel), alignments_(code.function.registers.size(), 1), only_definition_(alignments_.size()) {
  for (const Step& step : code.steps) {
    for (uint32_t written : step.writes) {
      only_definition_[written] = alignments_[written] == 1 ? &step : nullptr;
      alignments_[written] = kWidestAccess;
    }
  }
  // Starting from the best case lets a loop counter keep the alignment of its start and its step.
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Step& step : code.steps) {
      unsigned alignment = alignment_of_result(step);
      for (uint32_t written : step.writes) {
        changed |= alignment < alignments_[written];
        alignments_[written] = std::min(alignments_[written], alignment);
      }
    }
  }
}

std::optional<uint64_t> Addresses::constant_of(const ptx::Operand& operand) const {
  if (operand.kind == Kind::Integer) return operand.value;
  if (operand.kind != Kind::Shared) return std::nullopt;
  auto placed = std::ranges::find(kernel_.shared_layout, operand.index, &ptx::SharedPlacement::variable);
  return placed == kernel_.shared_layout.end() ? std::nullopt : std::optional(placed->offset + operand.value);
}

unsigned Addresses::alignment_of(const ptx::Operand& operand) const {
  if (operand.kind == Kind::Register) return std::min(alignments_[operand.index], alignment_of_number(operand.value));
  return alignment_of_number(constant_of(operand).value_or(1));
}

unsigned Addresses::alignment_of_result(const Step& step) const {
  if (!is_integer_arithmetic(step)) return 1;
  unsigned a = alignment_of(step.operand(1)), b = alignment_of(step.operand(2));
  if (step.is("mov") || step.is("cvt")) return a;
  if (step.is("add") || step.is("sub") || step.is("or") || step.is("xor") || step.is("selp")) return std::min(a, b);
  if (step.is("and")) return std::max(a, b);
  if (step.is("mul")) return alignment_of_number(a * b);
  if (step.is("mad")) return std::min(a * b, alignment_of(step.operand(3)));
  if (step.is("shl")) return alignment_of_number(uint64_t{a} << constant_of(step.operand(2)).value_or(0) % 64);
  return 1;
}

unsigned Addresses::alignment_of_terms(const Sum& sum) const {
  uint64_t low_bits = 0;
  for (auto [term, multiple] : sum.terms) low_bits |= multiple * alignments_[term];
  return alignment_of_number(low_bits);
}

// The optimiser turns `(a ^ 64) + 1` into `a ^ 65`.
Sum Addresses::flip_bits(const Sum& sum, uint64_t bits) {
  unsigned alignment = alignment_of_terms(sum);
  uint64_t low = alignment - 1;
  auto [term, is_new] = flipped_.try_emplace({sum.terms, sum.constant & ~low, bits & ~low}, alignments_.size());
  if (is_new) alignments_.push_back(alignment);
  return {{{term->second, 1}}, (sum.constant ^ bits) & low};
}

std::optional<Sum> Addresses::expand(const Step& step, int depth) {
  if (!is_integer_arithmetic(step) || step.instruction->guard) return std::nullopt;
  auto is_simple = [&](const ptx::Operand& operand) { return operand.kind == Kind::Register || constant_of(operand); };
  if (!std::all_of(step.instruction->operands.begin(), step.instruction->operands.end(), is_simple))
    return std::nullopt;
  auto in = [&](size_t index) { return sum_of(step.operand(index), depth + 1); };
  if (step.is("mov") ||
      (step.is("cvt") && ptx::bits_of(step.form.types[0]) >= 32 && ptx::bits_of(step.form.types[1]) >= 32))
    return in(1);
  if (step.is("add") || step.is("sub")) return plus(in(1), in(2), step.is("add") ? 1 : -1);
  std::optional<uint64_t> number = constant_of(step.operand(2));
  if (!number) return std::nullopt;
  if (step.is("or") && *number < alignment_of(step.operand(1))) return plus(in(1), in(2));
  if (step.is("xor")) return flip_bits(in(1), *number);
  if (step.is("shl")) return plus({}, in(1), uint64_t{1} << *number % 64);
  if (step.is("mul")) return plus({}, in(1), *number);
  if (step.is("mad")) return plus(in(3), in(1), *number);
  return std::nullopt;
}

Sum Addresses::sum_of(const ptx::Operand& operand, int depth) {
  Sum offset{.constant = uint64_t(operand.value)};
  if (operand.kind == Kind::Address && !operand.elements.empty()) return plus(sum_of(operand.elements[0]), offset);
  if (operand.kind != Kind::Register) return {.constant = constant_of(operand).value_or(0)};
  auto [known, is_new] = sums_.try_emplace(operand.index, Sum{{{operand.index, 1}}});
  if (const Step* definition = only_definition_[operand.index]; is_new && definition && depth < kDeepestSum)
    if (std::optional<Sum> expanded = expand(*definition, depth)) known->second = std::move(*expanded);
  return plus(known->second, offset);
}

}  // namespace heddle::profile
