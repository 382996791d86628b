// Logic, shifts and bit fields.
#include <span>

#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

// PTX shifts everything out when the count passes the width, where LLVM gives poison. `count` has 32 bits.
Val clamped_left(Val a, Val count) {
  return select(count < a.bits(), a << (count & (a.bits() - 1)).resize(a.bits()), 0);
}

Val clamped_right(Val a, Val count, bool is_signed) {
  if (is_signed) return shift_right(a, min(count, a.bits() - 1).resize(a.bits()), true);
  return select(count < a.bits(), a >> (count & (a.bits() - 1)).resize(a.bits()), 0);
}

/// `count` ones, of the type of `model`.
Val low_ones(Val model, Val count) { return ~clamped_left(model.constant(-1), count); }

/// The function with this truth table, expanded on one input at a time. The first is the table's top index bit.
Val evaluate_table(unsigned table, std::span<const Val> inputs) {
  Val x = inputs[0];
  if (inputs.size() == 1) return table == 0 ? x.constant(0) : table == 1 ? ~x : table == 2 ? x : x.constant(-1);
  unsigned half = 1 << (inputs.size() - 1), if_clear = table & ((1 << half) - 1), if_set = table >> half;
  Val rest = evaluate_table(if_clear, inputs.subspan(1));
  return rest ^ (x & evaluate_table(if_clear ^ if_set, inputs.subspan(1)));
}

}  // namespace

void bitwise(LoweringSite& site) {
  Val a = site.in(1), b = site.in(2);
  site.out(site.is("and") ? a & b : site.is("or") ? a | b : a ^ b);
}

void bitwise_not(LoweringSite& site) { site.out(~site.in(1)); }
void logical_not(LoweringSite& site) { site.out(equal(site.in(1), 0).resize(site.width())); }

void lookup_logic(LoweringSite& site) {
  Val inputs[] = {site.in(1), site.in(2), site.in(3)};
  Val result = evaluate_table(site.immediate(4) & 0xFF, inputs);
  if (site.count() == 5) return site.out(result);
  Val any = unequal(result, 0), q = site.in(5);
  site.out(result, site.has("or") ? any | q : any & q);
}

void shift(LoweringSite& site) {
  Val a = site.in(1), count = site.in(2);
  site.out(site.is("shl") ? clamped_left(a, count) : clamped_right(a, count, site.is_signed()));
}

void funnel_shift(LoweringSite& site) {
  Val low = site.in(1), high = site.in(2), count = site.in(3);
  Val wrapped = site.has("l") ? funnel_left(high, low, count) : funnel_right(high, low, count);
  site.out(site.has("wrap") ? wrapped : select(count < 32, wrapped, site.has("l") ? low : high));
}

void count_ones(LoweringSite& site) { site.out(count_ones(site.in(1)).resize(32)); }
void count_leading_zeros(LoweringSite& site) { site.out(leading_zeros(site.in(1)).resize(32)); }
void reverse_bits(LoweringSite& site) { site.out(reversed_bits(site.in(1))); }

void find_top_bit(LoweringSite& site) {
  Val a = site.in(1);
  if (site.is_signed()) a = a ^ shift_right(a, a.bits() - 1, true);
  Val zeros = leading_zeros(a).resize(32);
  site.out(site.has("shiftamt") ? select(equal(a, 0), -1, zeros) : a.bits() - 1 - zeros);
}

/// Searches downward by reversing the mask, and finds the nth set bit by halving.
void find_nth_set(LoweringSite& site) {
  Val mask = site.in(1), base = site.in(2) & 31, offset = site.in(3);
  Val downward = sign_bit(offset);
  Val rest = select(downward, reversed_bits(mask), mask) >> select(downward, 31 - base, base);
  rest = select(equal(offset, 0), rest & 1, rest);
  Val skipped = max(abs(offset), 1) - 1, found = skipped < count_ones(rest), distance = base.constant(0);
  for (unsigned step = 16; step; step /= 2) {
    Val below = count_ones((rest >> distance) & ((1u << step) - 1)), is_above = skipped >= below;
    skipped = select(is_above, skipped - below, skipped);
    distance = select(is_above, distance + step, distance);
  }
  site.out(select(found, select(downward, base - distance, base + distance), -1));
}

/// A GPU reads one byte of a field's position or length in a word, but all of it in 64 bits.
static Val field_bound(LoweringSite& site, size_t index) {
  return site.width() == 64 ? site.in(index) : site.in(index) & 0xFF;
}

void extract_field(LoweringSite& site) {
  Val a = site.in(1), first = field_bound(site, 2), length = field_bound(site, 3);
  Val mask = low_ones(a, length), field = clamped_right(a, first, site.is_signed()) & mask;
  if (!site.is_signed()) return site.out(field);
  Val top = mask ^ (mask >> 1);
  site.out((field ^ top) - top);
}

void insert_field(LoweringSite& site) {
  Val field = site.in(1), base = site.in(2), first = field_bound(site, 3);
  Val mask = clamped_left(low_ones(base, field_bound(site, 4)), first);
  site.out(base ^ ((base ^ clamped_left(field, first)) & mask));
}

void extend_field(LoweringSite& site) {
  Val a = site.in(1), length = site.in(2);
  Val mask = low_ones(a, site.has("wrap") ? length & 31 : length), top = mask ^ (mask >> 1);
  site.out(site.is_signed() ? ((a & mask) ^ top) - top : a & mask);
}

void field_mask(LoweringSite& site) {
  int64_t kept = site.has("wrap") ? 31 : -1;
  Val first = site.in(1) & kept;
  site.out(clamped_left(low_ones(first, site.in(2) & kept), first));
}

void permute_bytes(LoweringSite& site) {
  // Each mode picks one of four selectors of the default mode.
  static constexpr uint64_t kModeSelectors[] = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                                0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  Val a = site.in(1), b = site.in(2), selector = site.in(3);
  if (int mode = site.form.choice({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}); mode >= 0)
    selector = (kModeSelectors[mode] >> ((selector & 3) * 16).resize(64)).resize(32);
  Val result = a.constant(0);
  for (unsigned i = 0; i < 4; ++i) {
    Val choice = selector >> (4 * i);
    Val byte = select(equal(choice & 4, 0), a, b) >> ((choice & 3) * 8);
    byte = select(equal(choice & 8, 0), byte, shift_right(byte << 24, 31, true));
    result = (byte & 0xFF) << (8 * i) | result;
  }
  site.out(result);
}

}  // namespace heddle::compiler::lower
