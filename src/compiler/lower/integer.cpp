// Integer arithmetic and carry chains.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

/// The part of `a * b` that `.lo`, `.hi` or `.wide` asks for.
Val product(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  if (site.has("lo")) return a * b;
  unsigned width = site.width();
  Val whole = a.resize(2 * width, site.is_signed()) * b.resize(2 * width, site.is_signed());
  return site.has("wide") ? whole : whole.field(width, width);
}

Val add(LoweringSite& site, Val a, Val b) { return site.has("sat") ? saturating_add(a, b) : a + b; }

/// `a + b + carry`. The flag is the adder's carry, as on a GPU: after a subtraction it is set if nothing was borrowed.
void add_in_chain(LoweringSite& site, Val a, Val b, bool first_carry) {
  bool continues = site.form.mnemonic.ends_with('c');
  Val carry = continues ? site.frame.registers.read(site.frame.carry) : site.emitter.integer(1, first_carry);
  Val partial = a + b, sum = partial + carry.resize(a.bits());
  site.out(sum);
  if (site.has("cc")) site.write_register(site.frame.carry, (partial < a) | (sum < partial));
}

}  // namespace

void integer_add(LoweringSite& site) {
  Val a = site.in(1);
  site.out(add(site, a, site.in(2)));
}

void integer_subtract(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  site.out(site.has("sat") ? saturating_subtract(a, b) : a - b);
}

void integer_multiply(LoweringSite& site) {
  Val result = product(site);
  site.out(site.is("mad") ? add(site, result, site.in(3)) : result);
}

void multiply_24(LoweringSite& site) {
  unsigned width = site.has("hi") ? 64 : 32;
  auto factor = [&](size_t index) { return shift_right(site.in(index) << 8, 8, site.is_signed()).resize(width, true); };
  Val a = factor(1), result = (a * factor(2)).field(site.has("hi") ? 16 : 0, 32);
  site.out(site.is("mad24") ? add(site, result, site.in(3)) : result);
}

void absolute_difference(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  Val larger = max(a, b, site.is_signed()), difference = larger - min(a, b, site.is_signed());
  site.out(difference + site.in(3));
}

/// A GPU does not trap: a zero divisor gives all ones, and the lowest integer divided by -1 wraps around.
void integer_divide(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  Val by_zero = equal(b, 0), result;
  if (site.is_signed()) {
    Val by_minus_one = equal(b, -1), divisor = select(by_zero | by_minus_one, 1, b);
    result = site.is("rem") ? signed_remainder(a, divisor) : select(by_minus_one, -a, signed_divide(a, divisor));
  } else {
    Val divisor = select(by_zero, 1, b);
    result = site.is("rem") ? a % divisor : a / divisor;
  }
  site.out(select(by_zero, -1, result));
}

void integer_abs(LoweringSite& site) { site.out(abs(site.in(1))); }
void integer_negate(LoweringSite& site) { site.out(-site.in(1)); }

void integer_min_max(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  site.out(site.is("min") ? min(a, b, site.is_signed()) : max(a, b, site.is_signed()));
}

/// The forms for dynamic programming: on each half of a word, or with `.relu`.
void packed_integers(LoweringSite& site) {
  unsigned width = ptx::bits_of(ptx::element_of(site.type()));
  Val first = site.in(1), second = site.in(2);
  auto part = [&](unsigned at) {
    Val a = first.field(at, width), b = second.field(at, width);
    Val result = site.is("add") ? a + b : site.is("min") ? min(a, b, site.is_signed()) : max(a, b, site.is_signed());
    return site.has("relu") ? max(result, 0, true) : result;
  };
  Val low = part(0);
  site.out(ptx::is_pair(site.type()) ? concatenate(low, part(width)) : low);
}

void dot_product(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2), sum = site.in(3);
  bool a_is_signed = site.is_signed(), b_is_signed = ptx::is_signed(site.type(1));
  if (site.is("dp4a")) {
    auto flag = [&](bool value) { return site.emitter.integer(1, value); };
    return site.out(sum + site.emitter.primitive(Primitive::DotBytes, {a, b, flag(a_is_signed), flag(b_is_signed)}));
  }
  for (unsigned i = 0, first_byte = site.has("hi") ? 2 : 0; i < 2; ++i)
    sum = sum + a.field(i * 16, 16).resize(32, a_is_signed) * b.field((first_byte + i) * 8, 8).resize(32, b_is_signed);
  site.out(sum);
}

void add_with_carry(LoweringSite& site) {
  Val a = site.in(1);
  add_in_chain(site, a, site.in(2), false);
}

void subtract_with_carry(LoweringSite& site) {
  Val a = site.in(1);
  add_in_chain(site, a, ~site.in(2), true);
}

void multiply_with_carry(LoweringSite& site) {
  Val a = product(site);
  add_in_chain(site, a, site.in(3), false);
}

}  // namespace heddle::compiler::lower
