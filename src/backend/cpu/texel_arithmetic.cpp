// The weights and the blending of halves gave an H200's bits in all of 1,689 random fetches in one to three dimensions.
// The rules for integers, borders and odd values come from chosen cases. Floats use the same weights, but how their sum
// is rounded was not measured, so its last bit may differ.
#include "backend/cpu/texel_arithmetic.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace heddle::cpu {
namespace {

constexpr int kHalfBits = 11, kLowestHalfExponent = -13;
/// Halves are added with this many bits below the largest one's first.
constexpr int kAlignedHalfBits = 15;
constexpr float kLargestHalf = 65504;
constexpr size_t kTexelsPerPlane = 4;

int share(int weight, int fraction) { return (weight * fraction + kWeightSteps / 2) / kWeightSteps; }

int exponent_of(double value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  return exponent;
}

double half_spacing(double value) {
  return std::ldexp(1.0, std::max(exponent_of(value), kLowestHalfExponent) - kHalfBits);
}

float flushed(float value) { return std::abs(value) < FLT_MIN ? std::copysign(0.0F, value) : value; }

bool is_signed(const cudaChannelFormatDesc& format) { return format.f == cudaChannelFormatKindSigned; }
float unit_of(int bits, bool is_signed) { return float((1 << (bits - is_signed)) - 1); }

/// The sum of `term(value)` by weight. A texel of no weight is not read, so an infinite one makes no NaN.
double weighted_sum(std::span<const float> values, std::span<const int> weights, auto term) {
  double sum = -0.0;
  for (size_t i = 0; i < values.size(); ++i)
    if (weights[i]) sum += weights[i] * double(term(values[i]));
  return sum / kWeightSteps;
}

float blend_halves(std::span<const float> values, std::span<const int> weights) {
  double sum = -0.0;
  for (size_t first = 0; first < values.size(); first += kTexelsPerPlane) {
    size_t count = std::min(kTexelsPerPlane, values.size());
    float largest = 0;
    for (size_t i = first; i < first + count; ++i)
      if (weights[i] && std::isfinite(values[i])) largest = std::max(largest, std::abs(values[i]));
    double step = std::ldexp(1.0, exponent_of(largest) - kAlignedHalfBits);
    sum += weighted_sum(values.subspan(first, count), weights.subspan(first),
                        [&](float value) { return std::trunc(value / step) * step; });
  }
  if (std::isnan(sum)) return from_half(0x7fff);
  return float(std::isinf(sum) ? sum : std::round(sum / half_spacing(sum)) * half_spacing(sum));
}

}  // namespace

float from_half(uint32_t half) {
  uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
  float magnitude = exponent == 0
                        ? float(fraction) * 0x1p-24F
                        : std::bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return half >> 15 ? -magnitude : magnitude;
}

// The whole weight is split along z, then x, then y. Of each pair the one is rounded and the other takes the rest:
//
//     x = 77, y = 30:   256 -> 179 + 77;   179 -> 158 (rounded) + 21;   77 -> 68 + 9 (rounded)
std::array<int, 8> corner_weights(const std::array<int, 3>& fractions) {
  auto [x, y, z] = fractions;
  std::array<int, 8> weights{};
  for (size_t plane : {0, 4}) {
    int whole = plane ? z : kWeightSteps - z, right = share(whole, x), left = whole - right;
    weights[plane] = share(left, kWeightSteps - y);
    weights[plane + 2] = left - weights[plane];
    weights[plane + 3] = share(right, y);
    weights[plane + 1] = right - weights[plane + 3];
  }
  return weights;
}

float blend(const cudaChannelFormatDesc& format, std::span<const float> values, std::span<const int> weights) {
  if (format.f != cudaChannelFormatKindFloat) {
    // The result has 16 bits, whatever the texels have.
    float unit = unit_of(format.x, is_signed(format)), full = unit_of(16, is_signed(format));
    double sum = weighted_sum(values, weights, [&](float value) { return std::nearbyint(value * unit); });
    return float(std::floor(sum * full / unit + 0.5)) / full;
  }
  if (format.x == 16) return blend_halves(values, weights);
  auto sum = float(weighted_sum(values, weights, flushed));
  return std::isnan(sum) ? std::bit_cast<float>(0x7fffffff) : flushed(sum);
}

uint32_t border_channel(const cudaChannelFormatDesc& format, bool reads_floats, float colour) {
  auto bits = std::bit_cast<uint32_t>(colour);
  if (format.x == 32) return bits;
  if (!reads_floats) {
    int spare = 32 - format.x;
    return is_signed(format) ? uint32_t(int32_t(bits << spare) >> spare) : bits << spare >> spare;
  }
  if (format.f == cudaChannelFormatKindFloat) {
    if (!std::isfinite(colour)) return bits;
    double spacing = half_spacing(colour);
    return std::bit_cast<uint32_t>(
        std::clamp(float(std::trunc(colour / spacing) * spacing), -kLargestHalf, kLargestHalf));
  }
  float unit = unit_of(format.x, is_signed(format));
  float within = std::isnan(colour) ? 0 : std::clamp(colour, is_signed(format) ? -1.0F : 0.0F, 1.0F);
  float scaled = std::abs(within) * unit;
  int steps = int(std::ceil(scaled - 0.5F));  // A tie goes towards zero.
  return std::bit_cast<uint32_t>(float(within < 0 ? -steps : steps) / unit);
}

float usable_coordinate(float x, bool repeats) {
  return std::abs(x) >= FLT_MIN && (!repeats || std::abs(x) < 0x1p24F) ? x : 0;
}

}  // namespace heddle::cpu
