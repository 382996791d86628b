// Floating-point arithmetic. A NaN result is a NaN, but its payload and sign are the CPU's.
#include <limits>

#include "abi/tensor_map.h"
#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// `rcp` and `rsqrt` of a double with `.approx.ftz` give only the upper word.
Val limit_precision(LoweringSite& site, Val result) {
  if (site.type() != Type::F64 || !site.has("approx") || !site.has("ftz")) return result;
  return (result.as_integer() & ~uint64_t{0xFFFFFFFF}).as_float();
}

/// `.ftz` judges a result as if the exponent had no limit, so it also takes some that round up to the least normal
/// number. `compute(k)` gives the result times `k`.
Val flush_before_rounding_up(LoweringSite& site, const std::function<Val(int)>& compute) {
  Val result = compute(1);
  if (!site.has("ftz") || site.has("approx") || site.has("full") || mode_flushes(site)) return result;
  Val is_tiny = site.type() == Type::F32 ? abs(compute(2)) < 0x1p-125 : abs(result) < 0x1p-14 - 0x1p-26;
  result = select(is_tiny, copysign(0, result), result);
  site.frame.flushed.insert(result.get());
  return result;
}

/// Whether a factor is the NaN with which a tensor copy fills what is out of bounds.
Val has_filled_factor(LoweringSite& site, unsigned half) {
  auto is_filled = [&](size_t index) { return equal(site.in(index).field(16 * half, 16) & 0x7FFF, abi::kNanFill); };
  Val first = is_filled(1);
  return first | is_filled(2);
}

/// `.xorsign.abs`: the lesser or greater size, with the sign of the product.
Val extreme_size(LoweringSite& site, Val a, Val b) {
  Val size = site.is("min") ? min(abs(a), abs(b)) : max(abs(a), abs(b));
  Val bits = size.as_integer() | ((a.as_integer() ^ b.as_integer()) & 0x80000000);
  return select(site.has("NaN") ? is_nan(a) | is_nan(b) : is_nan(size), 0x7FFFFFFF, bits).as_float();
}

/// Of 16-bit floats, as a float that gives the right result when it is rounded to their type.
Val odd_fma(LoweringSite& site, Val a, Val b, Val c) {
  if (site.frame.program.options.isa == Isa::Avx512)
    return site.emitter.primitive(Primitive::OddFma, {a.as_integer(), b.as_integer(), c.as_integer()}).as_float();
  // With an infinity among the operands the error is a NaN, and is ignored.
  auto to_odd = [](Val sum, Val error) {
    Val bits = sum.as_integer(), top = error.as_integer().field(error.bits() - 32, 32);
    return select(abs(error) > 0, (bits + shift_right(bits ^ top, 31, true)) | 1, bits).as_float();
  };
  if (ptx::element_of(site.type()) == Type::BF16) {
    // The error matters only where the sum lies halfway between two results, and there this has the right sign.
    Val sum = fma(a, b, c);
    return to_odd(sum, a.resize_float(64) * b.resize_float(64) - sum.resize_float(64) + c.resize_float(64));
  }
  // A product of halves is exact, and no sum of them overflows.
  Val product = a * b, sum = product + c, part = sum - product;
  return to_odd(sum, (product - (sum - part)) + (c - part));
}

Val times(Val value, int factor) { return factor == 1 ? value : value * factor; }

}  // namespace

void float_add(LoweringSite& site) {
  map_floats(site, [&](auto x) { return rounded_sum(x[0], x[1], rounding_of(site)); });
}

void float_subtract(LoweringSite& site) {
  Rounding mode = rounding_of(site);
  map_floats(site, [&](auto x) { return mode == Rounding::Nearest ? x[0] - x[1] : rounded_sum(x[0], -x[1], mode); });
}

void float_multiply(LoweringSite& site) {
  map_floats(site, [&](auto x) {
    return flush_before_rounding_up(site,
                                    [&](int k) { return rounded_product(times(x[0], k), x[1], rounding_of(site)); });
  });
}

void float_fma(LoweringSite& site) {
  Type type = ptx::element_of(site.type());
  unsigned half = 0;
  map_floats(site, [&](auto x) {
    Val result = flush_before_rounding_up(site, [&](int k) {
      if (type == Type::F16) return odd_fma(site, x[0], x[1], x[2]);
      Val a = times(x[0], k), c = times(x[2], k);
      return type == Type::BF16 ? odd_fma(site, a, x[1], c) : rounded_fma(a, x[1], c, rounding_of(site));
    });
    return site.has("oob") ? select(has_filled_factor(site, half++), 0, result) : result;
  });
}

void float_divide(LoweringSite& site) {
  map_floats(site, [&](auto x) {
    // `div.approx` multiplies by a reciprocal, which is zero for the largest divisors.
    Val divisor = site.has("approx") ? select(abs(x[1]) > 0x1p126, copysign(kInfinity, x[1]), x[1]) : x[1];
    return flush_before_rounding_up(
        site, [&](int k) { return rounded_quotient(times(x[0], k), divisor, rounding_of(site)); });
  });
}

void float_reciprocal(LoweringSite& site) {
  if (site.type() == Type::F64 && !site.has("approx"))  // A GPU ignores `.ftz` here.
    return site.out(rounded_quotient(site.in(1).constant(1), site.in(1), rounding_of(site)));
  map_floats(
      site, [&](auto x) { return limit_precision(site, rounded_quotient(x[0].constant(1), x[0], rounding_of(site))); });
}

void float_sqrt(LoweringSite& site) {
  map_floats(site, [&](auto x) { return rounded_root(x[0], rounding_of(site)); });
}

void float_rsqrt(LoweringSite& site) {
  map_floats(site, [&](auto x) { return limit_precision(site, 1 / sqrt(x[0])); });
}

void float_abs(LoweringSite& site) {
  map_floats(site, [](auto x) { return abs(x[0]); });
}

void float_negate(LoweringSite& site) {
  map_floats(site, [](auto x) { return -x[0]; });
}

void float_min_max(LoweringSite& site) {
  map_floats(site, [&](auto x) {
    if (site.has("xorsign")) return extreme_size(site, x[0], x[1]);
    Val number = site.is("min") ? min(x[0], x[1]) : max(x[0], x[1]);
    if (!site.has("NaN")) return number;
    return select(is_nan(x[0]) | is_nan(x[1]), std::numeric_limits<double>::quiet_NaN(), number);
  });
}

void float_copysign(LoweringSite& site) {
  Val sign = site.in(1);
  site.out(copysign(site.in(2), sign));
}

void float_classify(LoweringSite& site) {
  Val size = abs(site.in(1));
  Val subnormal = (size > 0) & (size < (site.type() == Type::F32 ? 0x1p-126 : 0x1p-1022));
  Val finite = size < kInfinity, nan = is_nan(size);
  // PTX counts zero as normal.
  Val classes[] = {finite, equal(size, kInfinity), ~nan, nan, finite & ~subnormal, subnormal};
  site.out(classes[site.form.choice({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})]);
}

}  // namespace heddle::compiler::lower
