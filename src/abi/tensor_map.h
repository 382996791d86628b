// A CUtensorMap as the CPU lays it out. The driver API writes it, `tensormap.replace` changes it, and a copy reads it.
//
// Kernels build maps by replacing each field of 128 zero bytes, so zeros are a valid tiled map of one byte.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::abi {

inline constexpr int kMaxTensorRank = 5;
/// Each 16 bits of an element that is out of bounds, where the map asks for NaN.
inline constexpr uint16_t kNanFill = 0x7FF7;

/// The numbers are those of `tensormap.replace`, which are not the driver API's.
enum class TensorElement : uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16, Tf32, Tf32Ftz, Count };

constexpr uint32_t element_bytes(TensorElement element) {
  constexpr uint8_t kBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
  return kBytes[size_t(element)];
}

/// From `Add` on, a store that is combined with what is there.
enum class CopyKind : uint8_t { Load, Store, Add, Min, Max, Inc, Dec, And, Or, Xor };

struct TensorMap {
  uint64_t address;
  uint8_t last_dimension;  ///< The rank, less one.
  TensorElement element;
  uint8_t unused;      ///< CUTLASS and Triton clear a bit here, to work around a fault in some of NVIDIA's drivers.
  uint8_t interleave;  ///< 0 for none, 1 for 16 bytes, 2 for 32.
  uint8_t swizzle;     ///< 0 for none, and else over `16 << swizzle` bytes.
  uint8_t fills_with_nan;
  uint8_t is_im2col;
  uint8_t reserved;
  uint64_t strides[kMaxTensorRank - 1];  ///< In bytes, from dimension 1 on.

  // Each of these is in elements, less one.
  uint32_t last_index[kMaxTensorRank];
  uint8_t last_in_box[kMaxTensorRank];  ///< For im2col only the first counts: the channels of a pixel.
  uint8_t skipped[kMaxTensorRank];      ///< The element stride.
  uint16_t last_pixel;

  /// For im2col, the box in which a filter's first tap moves: how far its ends are from those of the spatial
  /// dimensions.
  int16_t lower_corner[kMaxTensorRank - 2], upper_corner[kMaxTensorRank - 2];
  uint8_t padding[36];
};
static_assert(sizeof(TensorMap) == 128);

/// Dimension 0 is the channels, unless they are interleaved: then it counts slices of them, one for each pixel.
constexpr int first_spatial_axis(const TensorMap& map) { return map.interleave ? 0 : 1; }

}  // namespace heddle::abi
