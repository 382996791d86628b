// Where the elements of a `wgmma`'s operand lie in shared memory.
#pragma once

#include <cstdint>

namespace heddle::cpu {

/// An operand is made of *cores*: 8 lines of 16 bytes. A line runs along k, or along m or n if it is transposed. Lines
/// are cut into panels that are `span` bytes wide, and a swizzle permutes the 16-byte pieces of each 128 bytes.
///
/// Its methods are always inlined, since files that are built for different instruction sets use them.
struct MatrixDescriptor {
  static constexpr uint32_t kPieceBytes = 16, kCoreLines = 8;

  [[gnu::always_inline]] MatrixDescriptor(uint64_t bits, bool is_transposed)
      : start(field(bits, 0)), span(bits >> 62 ? 256 >> (bits >> 62) : kPieceBytes), phase(bits >> 49 & 7) {
    bool swaps = is_transposed && span == kPieceBytes;
    panel_stride = field(bits, swaps ? 32 : 16);
    core_stride = field(bits, swaps ? 16 : 32);
  }

  /// The offset in the block's shared memory of piece `piece` of a line.
  [[gnu::always_inline]] uint32_t offset_of(uint32_t line, uint32_t piece) const {
    uint32_t byte = piece * kPieceBytes, panel = byte >> __builtin_ctz(span);
    uint32_t plain =
        start + panel * panel_stride + line / kCoreLines * core_stride + line % kCoreLines * span + (byte & (span - 1));
    return plain ^ ((((plain >> 7) - phase) * kPieceBytes) & (span - 1));
  }

  uint32_t start, span;
  uint32_t phase;  ///< Of the swizzle, for a pattern that does not start at a multiple of its own size.
  uint32_t panel_stride, core_stride;

 private:
  [[gnu::always_inline]] static uint32_t field(uint64_t bits, unsigned first) { return (bits >> first & 0x3FFF) << 4; }
};

}  // namespace heddle::cpu
