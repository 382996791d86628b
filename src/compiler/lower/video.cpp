// The video instructions: arithmetic on bytes and halves picked from words. The scalar ones follow an H100, which
// departs from the PTX ISA where results overflow, and in where `.h1` takes its half from.
#include <algorithm>

#include "compiler/lower/compare.h"

namespace heddle::compiler::lower {
namespace {

bool operand_is_signed(const LoweringSite& site, size_t index) {
  return ptx::is_signed(site.form.operands[index].type);
}

struct Part {
  unsigned first = 0;
  unsigned width = 32;
};

/// What `.b2` or `.h1` picks.
Part part_of(LoweringSite& site, size_t index) {
  std::string_view selector = site.operand(index).text;
  if (selector.empty()) return {};
  unsigned width = selector[0] == 'b' ? 8 : 16, first = unsigned(selector.back() - '0') * width;
  if (selector.size() == 2 && (selector[0] == 'b' || selector[0] == 'h') && first < 32) return {first, width};
  site.fail("`." + std::string(selector) + "` is not a byte or a half");
  return {};
}

/// The numbers of `.b3210` or `.h10`, last first, each less than `limit`. `all` is for an operand with no selector.
std::vector<unsigned> lanes_of(LoweringSite& site, size_t index, unsigned lanes, unsigned limit,
                               std::vector<unsigned> all) {
  std::string_view selector = site.operand(index).text;
  if (selector.empty()) return all;
  std::vector<unsigned> numbers;
  for (size_t i = selector.size(); --i;) numbers.push_back(selector[i] - '0');
  bool is_valid = selector[0] == (lanes == 4 ? 'b' : 'h') && (index == 0 || numbers.size() == lanes) &&
                  std::all_of(numbers.begin(), numbers.end(), [&](unsigned number) { return number < limit; });
  if (is_valid) return numbers;
  site.fail("`." + std::string(selector) + "` does not select this instruction's lanes");
  return all;
}

Val scalar_operand(LoweringSite& site, size_t index) {
  Part part = part_of(site, index);
  return site.in(index).field(part.first, part.width).resize(64, operand_is_signed(site, index));
}

Val primary_operation(LoweringSite& site, Val a, Val b) {
  std::string_view name = site.form.mnemonic;
  if (name.starts_with("vadd")) return a + b;
  if (name.starts_with("vsub")) return a - b;
  if (name.starts_with("vabsdiff")) return abs(a - b);
  if (name.starts_with("vmin")) return min(a, b, true);
  if (name.starts_with("vmax")) return max(a, b, true);
  if (name.starts_with("vset")) return compare_as_named(site, a, b, true).resize(a.bits());
  if (name.starts_with("vavrg")) return shift_right(a + b + (~sign_bit(a + b)).resize(a.bits()), 1, true);
  Val count = site.has("clamp") ? min(b, 32) : b & 31;
  return name == "vshl" ? a << count : shift_right(a, count, true);
}

Val saturate(Val value, unsigned width, bool is_signed) {
  int64_t range = int64_t{1} << (width - is_signed);
  return signed_clamp(value, is_signed ? -range : 0, range - 1);
}

Val merge(Val word, Val value, Part part) {
  uint32_t mask = uint32_t((uint64_t{1} << part.width) - 1) << part.first;
  Val placed = (value.resize(32) << part.first) & mask;
  return placed | (word & ~mask);
}

bool is_shift(const LoweringSite& site) { return site.is("vshl") || site.is("vshr"); }
bool is_sum(const LoweringSite& site) { return site.is("vadd") || site.is("vsub"); }

Val saturate_scalar(LoweringSite& site, Val value, unsigned width, bool is_signed) {
  if (is_shift(site)) return saturate(value.resize(34).resize(64, true), 32, is_signed);
  if (width < 32) return min(value, (1 << (width - is_signed)) - 1);
  return is_signed ? saturate(value, 32, true) : max(value, 0, true);
}

}  // namespace

void video_scalar(LoweringSite& site) {
  Val a = scalar_operand(site, 1), result = primary_operation(site, a, scalar_operand(site, 2));
  Part part = part_of(site, 0);
  bool is_signed = operand_is_signed(site, site.is("vset") ? 1 : 0);
  if (site.has("sat")) result = saturate_scalar(site, result, part.width, is_signed);
  if (site.form.choice({"add", "min", "max"}) >= 0) {
    if (is_sum(site) || (is_shift(site) && site.has("sat"))) result = result.resize(32).resize(64, true);
    Val c = site.in(3).resize(64, is_signed);
    result = site.has("add") ? result + c : site.has("min") ? min(result, c, is_signed) : max(result, c, is_signed);
  }
  if (part.width == 16) result = result >> part.first;
  site.out(part.width < 32 ? merge(site.in(3), result, part) : result.resize(32));
}

void video_multiply_add(LoweringSite& site) {
  bool negates_product = site.operand(1).negated != site.operand(2).negated, negates_c = site.operand(3).negated;
  bool is_signed = operand_is_signed(site, 1) || operand_is_signed(site, 2) || negates_product || negates_c;
  auto factor = [&](size_t index) { return scalar_operand(site, index).resize(32).resize(64, true); };
  Val a = factor(1), product = a * factor(2), c = site.in(3).resize(64, true);
  Val sum = negates_product ? c - product : negates_c ? product - c : product + c + site.has("po");
  sum = shift_right(sum, site.has("shr7") ? 7 : site.has("shr15") ? 15 : 0, is_signed);
  site.out((site.has("sat") ? saturate(sum, 32, is_signed) : sum).resize(32));
}

void video_packed(LoweringSite& site) {
  unsigned lanes = site.form.mnemonic.back() - '0', width = 32 / lanes;
  std::vector<unsigned> low(lanes), high(lanes);
  for (unsigned i = 0; i < lanes; ++i) low[i] = i, high[i] = lanes + i;
  std::vector<unsigned> sources[] = {lanes_of(site, 1, lanes, 2 * lanes, low),
                                     lanes_of(site, 2, lanes, 2 * lanes, high)};
  Val words[] = {site.in(1), site.in(2)}, result = site.in(3);
  for (unsigned lane : lanes_of(site, 0, lanes, lanes, low)) {
    auto operand = [&](size_t side) {
      unsigned source = sources[side][lane];
      return words[source / lanes].field(source % lanes * width, width).resize(32, operand_is_signed(site, side + 1));
    };
    Val a = operand(0), value = primary_operation(site, a, operand(1));
    if (site.has("sat")) value = saturate(value, width, operand_is_signed(site, 0));
    result = site.has("add") ? result + value : merge(result, value, {lane * width, width});
  }
  site.out(result);
}

}  // namespace heddle::compiler::lower
