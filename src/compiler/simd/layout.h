// How a block's threads are dealt out to the lanes of vectors.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/options.h"

namespace heddle::compiler::simd {

inline unsigned register_bits(Isa isa) { return isa == Isa::Avx512 ? 512 : isa == Isa::Avx2 ? 256 : 128; }

/// A *gang* is the threads that run as one vector. It is a warp where the kernel could tell the difference, and
/// otherwise whatever suits the CPU. A gang is cut into equal *segments*, each within one row of the block, so that
/// in a segment `threadIdx.x` counts up and `threadIdx.y` stands still.
///
///   block 16x16, width 32:  two segments of 16, a row each
///   block 14x14, width 16:  one segment; `row` is 16, and each row has two idle lanes
///   block 16x16, width 32:  if `joined` is 2, one segment, which is a row of each of two neighbouring blocks
struct Layout {
  unsigned width = 32;
  unsigned segment = 32;
  std::array<uint32_t, 3> block = {0, 0, 0};  ///< 0 where a dimension is known only at launch.
  /// The lanes given to each row of a 2-D or 3-D block, or 0 if segments do not follow rows.
  unsigned row = 0;
  /// The real blocks that lie side by side in `block`. See `can_join_blocks`.
  unsigned joined = 1;

  /// Gangs of `width` threads that are consecutive in their block, as those of a warp or of a tile of one are.
  static Layout consecutive(unsigned width, std::array<uint32_t, 3> block) {
    Layout layout{width, width, block};
    if (!layout.is_1d() && layout.threads() != 0 && block[0] % width == 0) layout.row = block[0];
    return layout;
  }

  unsigned segments() const { return width / segment; }
  bool is_1d() const { return block[1] == 1 && block[2] == 1; }
  bool follows_rows() const { return is_1d() || row != 0; }
  /// 0 if the block's shape is not known.
  unsigned threads() const { return block[0] * block[1] * block[2]; }
  unsigned gangs() const { return ((row ? row * block[1] * block[2] : threads()) + width - 1) / width; }
  unsigned most_gangs() const { return threads() ? gangs() : 1024 / width; }
  bool has_idle_lanes() const { return width > 1 && (threads() == 0 || gangs() * width != threads()); }
};

}  // namespace heddle::compiler::simd
