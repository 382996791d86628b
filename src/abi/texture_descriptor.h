// What a kernel needs to fetch from a plain texture by itself, with no service.
//
// `Launch::variables` has one address after those of the module's variables: a table of descriptors, indexed by handle.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr uint32_t kTextureDescriptors = 4096;  ///< Larger handles have none.

struct TextureAxis {
  float scale;  ///< From a coordinate to texels.
  uint32_t size;
  uint32_t stride;  ///< In bytes.
  uint32_t period;  ///< The size to wrap, twice that to mirror, else 0.
  uint32_t has_border;
};

struct alignas(128) TextureDescriptor {
  uint64_t
      texels;  ///< Their generic address, or 0 if the texture needs the service. The first descriptor is all zeros.
  TextureAxis axes[3];
  uint32_t blends;
  uint32_t repeats;  ///< Whether any axis has a period.
  uint32_t channels;
  uint32_t channel_bytes;
  uint32_t channel_mask;  ///< The bits to keep of a channel that has been extended by its sign.
  float unit;             ///< What to divide an integer channel by, or 0 to leave a channel as it is.
  uint32_t border[4];
};

}  // namespace heddle::abi
