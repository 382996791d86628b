#include "compiler/lower/float_formats.h"

#include <llvm/IR/Constant.h>

#include <cmath>

#include "compiler/lower/flushing_mode.h"

namespace heddle::compiler::lower {
namespace {

constexpr uint32_t kShortNan = 0x7FFF;

/// Without F16C, LLVM's `half` conversions are library calls.
bool has_half_instructions(const LoweringSite& site) { return site.frame.program.options.isa != Isa::Sse4; }

Val half_to_float(LoweringSite& site, Val half) {
  if (has_half_instructions(site)) return half.as_float().resize_float(32);
  Val bits = half.resize(32), size = (bits & 0x7FFF) << 13;
  Val finite = (size.as_float() * 0x1p112).as_integer();
  return (select(size >= 0x7C00 << 13, size | 0x7F800000, finite) | (bits & 0x8000) << 16).as_float();
}

Val float_to_half(LoweringSite& site, Val value) {
  if (has_half_instructions(site)) return value.resize_float(16).as_integer();
  Val size = abs(value), bits = size.as_integer();
  Val subnormal = (size + 0.5).as_integer() - 0x3F000000;  // The last bit of 0.5 is worth that of a subnormal half.
  Val normal = (bits - (112 << 23) + 0xFFF + ((bits >> 13) & 1)) >> 13;
  Val result = select(size < 0x1p-14, subnormal, min(normal, 0x7C00));
  return (result | ((value.as_integer() >> 16) & 0x8000)).resize(16);
}

Val float_to_bfloat(Val value) {
  Val bits = value.as_integer();
  return (bits + 0x7FFF + ((bits >> 16) & 1)).field(16, 16);
}

/// It has no infinity, so its highest exponent is an ordinary one, but for one NaN.
Val e4m3_to_float(Val byte) {
  Val bits = byte.resize(32), size = bits & 0x7F;
  Val finite = select(size < 8, (size.to_float(32, true) * 0x1p-9).as_integer(), (size << 20) + (120 << 23));
  return (select(equal(size, 0x7F), 0x7FFFFFFF, finite) | (bits & 0x80) << 24).as_float();
}

/// To nearest, and no further than the largest finite value: PTX has no other way into 8 bits.
Val float_to_byte(Val value, Type type) {
  bool is_e4m3 = type == Type::E4M3;
  int fraction_bits = is_e4m3 ? 3 : 2, bias = is_e4m3 ? 7 : 15, dropped = 23 - fraction_bits;
  Val size = min(abs(value), is_e4m3 ? 448 : 57344), bits = size.as_integer();
  Val rounder = size.real_constant(std::ldexp(1.0, 1 - bias + dropped));  // Its last bit is worth that of a subnormal.
  Val subnormal = (size + rounder).as_integer() - rounder.as_integer();
  Val normal = (bits - ((127 - bias) << 23) + ((1 << (dropped - 1)) - 1) + ((bits >> dropped) & 1)) >> dropped;
  Val result = select(size < std::ldexp(1.0, 1 - bias), subnormal, normal) | ((value.as_integer() >> 24) & 0x80);
  return select(is_nan(value), 0x7F, result).resize(8);
}

}  // namespace

Rounding rounding_of(const LoweringSite& site) {
  int choice = site.form.choice({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
  return choice < 0 ? Rounding::Nearest : Rounding(choice % 4);
}

Val unpack_float(LoweringSite& site, Val bits, Type type) {
  if (type == Type::F16) return half_to_float(site, bits);
  if (type == Type::BF16) return (bits.resize(32) << 16).as_float();
  if (type == Type::E4M3) return e4m3_to_float(bits);
  if (type == Type::E5M2) return half_to_float(site, bits.resize(16) << 8);
  return bits.as_float();
}

Val pack_float(LoweringSite& site, Val value, Type type, Rounding mode) {
  if (type == Type::F64) return value.resize_float(64);
  if (value.bits() == 64) value = rounded_single(value, type == Type::F32 ? mode : Rounding::Odd);
  if (type == Type::F32) return value;
  if (ptx::bits_of(type) == 8) return float_to_byte(value, type);
  Val bits = type == Type::F16 ? float_to_half(site, value) : float_to_bfloat(value);
  if (mode != Rounding::Nearest) {
    Val nearest = unpack_float(site, bits, type);
    bits = redirect(bits, value > nearest, value < nearest, mode);
  }
  return select(is_nan(value), kShortNan, bits);
}

bool mode_flushes(const LoweringSite& site) {
  return site.frame.program.has_flushing_mode && is_flushed_by_mode(site.form);
}

Val flush_subnormal(LoweringSite& site, Val bits, Type type) {
  if (site.frame.flushed.contains(bits.get())) return bits;
  uint64_t exponent = type == Type::F16    ? 0x7C00
                      : type == Type::BF16 ? 0x7F80
                      : type == Type::F32  ? 0x7F800000
                                           : uint64_t{0x7FF} << 52;
  Val integer = bits.as_integer();
  Val result = select(equal(integer & exponent, 0), integer & (uint64_t{1} << (bits.bits() - 1)), integer);
  if (bits.is_float()) result = result.as_float();
  site.frame.flushed.insert(result.get());
  return result;
}

Val clamp_result(LoweringSite& site, Val value) {
  if (site.has("sat")) return select(value > 0, select(value < 1, value, 1), 0);
  return site.has("relu") ? select(value <= 0, 0, value) : value;
}

Val float_operand(LoweringSite& site, size_t index, unsigned half) {
  Type type = site.form.operands[index].type;
  Val bits = ptx::is_pair(type) ? site.in(index).field(16 * half, 16) : site.in(index);
  type = ptx::element_of(type);
  // The builder folds constants without regard to the mode.
  bool flushes = site.has("ftz") && (!mode_flushes(site) || llvm::isa<llvm::Constant>(bits.get()));
  return unpack_float(site, flushes ? flush_subnormal(site, bits, type) : bits, type);
}

void map_floats(LoweringSite& site, const std::function<Val(std::span<const Val>)>& compute) {
  Type type = ptx::element_of(site.type());
  auto result = [&](unsigned half) {
    std::vector<Val> operands;
    for (size_t i = 1; i < site.count(); ++i) operands.push_back(float_operand(site, i, half));
    Val value = compute(operands);
    if (mode_flushes(site)) {
      value = clamp_result(site, canonicalize(value));
      site.frame.flushed.insert(value.get());
      return value;
    }
    Val bits = pack_float(site, clamp_result(site, value), type, Rounding::Nearest);
    return site.has("ftz") ? flush_subnormal(site, bits, type) : bits;
  };
  Val low = result(0);
  site.out(ptx::is_pair(site.type()) ? concatenate(low, result(1)) : low);
}

}  // namespace heddle::compiler::lower
