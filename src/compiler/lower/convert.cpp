// `mov` and `cvt`.
#include <cmath>

#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

using Kind = Operand::Kind;

int64_t lowest(Type type) { return ptx::is_signed(type) ? int64_t(~uint64_t{0} << (ptx::bits_of(type) - 1)) : 0; }
uint64_t highest(Type type) { return ~uint64_t{0} >> (64 - ptx::bits_of(type) + ptx::is_signed(type)); }

/// Limits `value`, which is a `from`, to the range of `to`.
Val saturate(Val value, Type from, Type to) {
  if (lowest(to) > lowest(from)) value = max(value, lowest(to), true);
  return highest(to) < highest(from) ? min(value, highest(to), ptx::is_signed(from)) : value;
}

Val round_to_whole(Val value, Rounding mode) {
  if (mode == Rounding::Nearest) return round_to_even(value);
  return mode == Rounding::Zero ? trunc(value) : mode == Rounding::Down ? floor(value) : ceil(value);
}

/// In `cvt`, `.ftz` is about `.f32` alone, and a GPU ignores it on the way to `.f16`.
Val flush_single(LoweringSite& site, Val bits, Type type) {
  return site.has("ftz") && type == Type::F32 && site.type() != Type::F16 ? flush_subnormal(site, bits, type) : bits;
}

Val source_float(LoweringSite& site, size_t index) {
  return unpack_float(site, flush_single(site, site.in(index), site.type(1)), site.type(1));
}

Val result_float(LoweringSite& site, Val value) {
  Type type = ptx::element_of(site.type());
  Val bits = flush_single(site, pack_float(site, clamp_result(site, value), type, rounding_of(site)), type);
  if (!site.has("satfinite") || bits.bits() == 8) return bits;
  return select(equal(bits.as_integer() & 0x7FFF, type == Type::F16 ? 0x7C00 : 0x7F80), bits - 1, bits);
}

/// The type of each part of `{a, b}` or `{a, b, c, d}` that `mov` packs or unpacks.
Type part_type(LoweringSite& site, const Operand& vector) {
  size_t length = vector.elements.size();
  if ((length == 1 || length == 2 || length == 4) && site.width() / length >= 8)
    return *ptx::type_named("b" + std::to_string(site.width() / length));
  site.fail("the vector's elements do not fill the type");
  return Type::None;
}

void pack(LoweringSite& site) {
  Type type = part_type(site, site.operand(1));
  if (type == Type::None) return;
  std::vector<Val> parts = site.read_vector(site.operand(1), site.operand(1).elements.size(), type);
  if (parts.size() == 4) parts = {concatenate(parts[0], parts[1]), concatenate(parts[2], parts[3])};
  site.out(parts.size() == 2 ? concatenate(parts[0], parts[1]) : parts[0]);
}

void unpack(LoweringSite& site) {
  Type type = part_type(site, site.operand(0));
  if (type == Type::None) return;
  Val whole = site.in(1);
  std::vector<Val> parts;
  for (unsigned first = 0; first < site.width(); first += ptx::bits_of(type))
    parts.push_back(whole.field(first, ptx::bits_of(type)));
  site.write_vector(site.operand(0), parts, type);
}

void move_vector(LoweringSite& site) {
  Operand source = site.operand(1);
  if (source.kind == Kind::Special) {  // `%tid` is `{%tid.x, %tid.y, %tid.z, %tid.w}`.
    source.kind = Kind::Vector;
    for (const char* lane : {".x", ".y", ".z", ".w"})
      source.elements.push_back({.kind = Kind::Special, .text = source.text + lane});
  }
  site.write_vector(site.operand(0), site.read_vector(source, site.vector_length(), site.type()), site.type());
}

}  // namespace

void move(LoweringSite& site) {
  if (site.vector_length() > 1) return move_vector(site);
  if (site.operand(0).kind == Kind::Vector) return unpack(site);
  if (site.operand(1).kind == Kind::Vector) return pack(site);
  site.out(site.read_bits(site.operand(1), site.type()));
}

void convert_integer(LoweringSite& site) {
  Val value = site.has("sat") ? saturate(site.in(1), site.type(1), site.type()) : site.in(1);
  site.out(value.resize(site.width(), ptx::is_signed(site.type(1))));
}

void convert_to_integer(LoweringSite& site) {
  Type type = site.type();
  Val value = source_float(site, 1);
  if (rounding_of(site) != Rounding::Zero) value = round_to_whole(value, rounding_of(site));
  // The conversion sees only values that fit. Raising the low ones first also takes NaN out.
  Val too_high = value >= std::ldexp(1.0, site.width() - site.is_signed());
  Val inside = select(too_high, 0, select(value > lowest(type), value, lowest(type)));
  Val result = site.width() < 32 ? inside.to_integer(32, true).resize(site.width())
                                 : inside.to_integer(site.width(), site.is_signed());
  bool nan_is_top_bit = site.width() == 64 || site.type(1) == Type::F64;
  uint64_t if_nan = nan_is_top_bit ? uint64_t{1} << (site.width() - 1) : 0;
  site.out(select(is_nan(value), if_nan, select(too_high, highest(type), result)));
}

void convert_from_integer(LoweringSite& site) {
  Rounding mode = site.width() == 16 ? Rounding::Odd : rounding_of(site);
  Val value = rounded_from_integer(site.in(1), ptx::is_signed(site.type(1)), std::max(site.width(), 32u), mode);
  site.out(result_float(site, value));
}

void convert_float(LoweringSite& site) {
  Val value = source_float(site, 1);
  bool to_whole = site.form.choice({"rni", "rzi", "rmi", "rpi"}) >= 0;
  site.out(result_float(site, to_whole ? round_to_whole(value, rounding_of(site)) : value));
}

void convert_to_pair(LoweringSite& site) {
  Val high = result_float(site, source_float(site, 1));
  site.out(concatenate(result_float(site, source_float(site, 2)), high));
}

void convert_pair(LoweringSite& site) {
  Type from = ptx::element_of(site.type(1));
  unsigned width = ptx::bits_of(from);
  auto half = [&](unsigned at) { return result_float(site, unpack_float(site, site.in(1).field(at, width), from)); };
  Val low = half(0);
  site.out(concatenate(low, half(width)));
}

void convert_to_tf32(LoweringSite& site) {
  constexpr uint32_t kUnit = 1 << 13, kExponent = 0x7F800000;
  Val value = site.in(1), bits = clamp_result(site, value).as_integer();
  Val rounded = site.has("rz") ? bits : site.has("rn") ? bits + (kUnit / 2 - 1) + ((bits >> 13) & 1) : bits + kUnit / 2;
  Val result = select(is_nan(value), site.has("rna") ? bits : bits.constant(0x7FFFFFFF), rounded) & ~(kUnit - 1);
  site.out(site.has("satfinite") ? select(equal(result & kExponent, kExponent), result - kUnit, result) : result);
}

void convert_and_pack(LoweringSite& site) {
  unsigned width = site.width();
  auto part = [&](size_t index) { return saturate(site.in(index), Type::S32, site.type()) & ((1 << width) - 1); };
  Val high = part(1) << width, packed = high | part(2);
  site.out(site.count() > 3 ? packed | site.in(3) << (2 * width) : packed);
}

}  // namespace heddle::compiler::lower
