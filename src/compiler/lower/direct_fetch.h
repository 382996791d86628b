// Texture fetches that a kernel makes by itself (abi/texture_descriptor.h).
#pragma once

#include <array>
#include <functional>

#include "compiler/lower/site.h"

namespace heddle::compiler::lower {

using Texel = std::array<Val, 4>;

struct PlainFetch {
  Val handle;
  std::vector<Val> coordinates;  ///< Floats, or integers as in `tex1Dfetch`.
  std::optional<Val> layer;
  unsigned channels = 4;  ///< 1, 2 or 4: enough to include all that the kernel reads.
};

/// Gives the bits that the service would, as arithmetic and loads that a scheduler can widen. For a texture with no
/// descriptor it runs the code that `by_service` emits.
Texel fetch_directly(LoweringSite& site, const PlainFetch& fetch, const std::function<Texel()>& by_service);

}  // namespace heddle::compiler::lower
