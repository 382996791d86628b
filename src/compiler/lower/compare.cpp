// Comparison and selection.
#include "compiler/lower/compare.h"

#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

Val compare_operands(LoweringSite& site, unsigned half = 0) {
  Type type = site.form.operands[1].type;
  auto operand = [&](size_t index) { return ptx::is_float(type) ? float_operand(site, index, half) : site.in(index); };
  Val a = operand(1);
  return compare_as_named(site, a, operand(2), ptx::is_signed(type));
}

/// Applies `.and`, `.or` or `.xor` with the last operand.
Val combine(LoweringSite& site, Val truth) {
  if (site.has("and")) return truth & site.in(3);
  if (site.has("or")) return truth | site.in(3);
  if (site.has("xor")) return truth ^ site.in(3);
  if (site.count() > 3) site.fail("a fourth operand needs `.and`, `.or` or `.xor`");
  return truth;
}

/// Keeps floats as floats, though `selp.b32` does not say so.
void choose(LoweringSite& site, Val condition) {
  Val a = site.read_bits(site.operand(1), site.type()), b = site.read_bits(site.operand(2), site.type());
  bool as_floats = a.is_float() || b.is_float();
  site.out(as_floats ? select(condition, a.as_float(), b.as_float()) : select(condition, a, b));
}

}  // namespace

Val compare_as_named(const LoweringSite& site, Val a, Val b, bool is_signed) {
  if (site.has("eq")) return equal(a, b);
  if (site.has("ne")) return unequal(a, b);
  if (site.has("lt")) return less(a, b, is_signed);
  if (site.has("gt")) return less(b, a, is_signed);
  if (site.has("le")) return is_signed ? ~less(b, a, true) : a <= b;
  if (site.has("ge")) return is_signed ? ~less(a, b, true) : a >= b;
  if (site.has("lo")) return a < b;
  if (site.has("ls")) return a <= b;
  if (site.has("hi")) return a > b;
  if (site.has("hs")) return a >= b;
  if (site.has("equ")) return ~unequal(a, b);
  if (site.has("neu")) return ~equal(a, b);
  if (site.has("ltu")) return ~(a >= b);
  if (site.has("leu")) return ~(a > b);
  if (site.has("gtu")) return ~(a <= b);
  if (site.has("geu")) return ~(a < b);
  Val unordered = is_nan(a) | is_nan(b);
  return site.has("nan") ? unordered : ~unordered;
}

void set_predicate(LoweringSite& site) {
  Val truth = compare_operands(site), first = combine(site, truth);
  if (site.operand(0).kind != Operand::Kind::Pair) return site.out(first);
  site.out(first, combine(site, ptx::is_pair(site.type()) ? compare_operands(site, 1) : ~truth));
}

void set_value(LoweringSite& site) {
  Type type = ptx::element_of(site.type());
  int64_t if_true = type == Type::F32 ? 0x3F800000 : type == Type::F16 ? 0x3C00 : type == Type::BF16 ? 0x3F80 : -1;
  bool is_pair = ptx::is_pair(site.type(1));
  if (is_pair ? site.width() != 32 || type == Type::F32 : ptx::is_pair(site.type()))
    return site.fail("the result's type does not suit the operands'");
  Val zero = site.emitter.integer(is_pair ? 16 : site.width(), 0);
  auto result = [&](unsigned half) { return select(combine(site, compare_operands(site, half)), if_true, zero); };
  Val low = result(0);
  site.out(is_pair ? concatenate(low, result(1)) : low);
}

void select_by_predicate(LoweringSite& site) { choose(site, site.in(3)); }

void select_by_sign(LoweringSite& site) {
  choose(site, site.type(1) == Type::F32 ? float_operand(site, 3) >= 0 : ~sign_bit(site.in(3)));
}

}  // namespace heddle::compiler::lower
