// How a GPU's texture unit rounds, where the programming guide does not say. It was measured on an H200.
// compiler/lower/direct_fetch.cpp must give the same bits.
#pragma once

#include <driver_types.h>

#include <array>
#include <cstdint>
#include <span>

namespace heddle::cpu {

inline constexpr int kWeightSteps = 256;

float from_half(uint32_t half);

/// The share of each of the texels around a point, in steps that add up to `kWeightSteps`. Bit `axis` of a texel's
/// index is set if it is the further one along that axis. `fractions` are in steps too, and 0 on an unused axis.
std::array<int, 8> corner_weights(const std::array<int, 3>& fractions);

/// One channel of those texels, blended. `format` is that of the texels, which are given as floats.
float blend(const cudaChannelFormatDesc& format, std::span<const float> values, std::span<const int> weights);

/// What a fetch gives for one channel of the border: its colour, as a texel of this format would hold it.
uint32_t border_channel(const cudaChannelFormatDesc& format, bool reads_floats, float colour);

/// 0 for a coordinate that is NaN or subnormal, or on a repeating axis too large to have a fraction.
float usable_coordinate(float x, bool repeats);

}  // namespace heddle::cpu
