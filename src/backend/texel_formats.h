// The formats of texels that CUDA names by one number.
#pragma once

#include <driver_types.h>

namespace heddle::backend {

inline constexpr int kFirstNormalizedKind = cudaChannelFormatKindUnsignedNormalized8X1;

/// `shape` counts 1, 2 and 4 channels from 0, as those numbers do.
inline cudaChannelFormatDesc format_of(cudaChannelFormatKind kind, int bits, int shape) {
  return {bits, shape > 0 ? bits : 0, shape > 1 ? bits : 0, shape > 1 ? bits : 0, kind};
}

inline bool is_normalized_kind(cudaChannelFormatKind kind) {
  return kind >= kFirstNormalizedKind && kind <= cudaChannelFormatKindSignedNormalized16X4;
}

/// The only format that has this kind.
inline cudaChannelFormatDesc normalized_format(cudaChannelFormatKind kind) {
  int index = kind - kFirstNormalizedKind;
  return format_of(kind, index % 6 < 3 ? 8 : 16, index % 3);
}

/// A normalised kind holds plain integers.
inline cudaChannelFormatDesc stored_format(cudaChannelFormatDesc format) {
  if (is_normalized_kind(format.f))
    format.f = format.f < cudaChannelFormatKindSignedNormalized8X1 ? cudaChannelFormatKindUnsigned
                                                                   : cudaChannelFormatKindSigned;
  return format;
}

/// Requires a format that is not compressed.
inline cudaChannelFormatDesc viewed_format(cudaResourceViewFormat format) {
  int index = format - cudaResViewFormatUnsignedChar1;
  if (format >= cudaResViewFormatHalf1)
    return format_of(cudaChannelFormatKindFloat, format < cudaResViewFormatFloat1 ? 16 : 32, index % 3);
  return format_of(index % 6 < 3 ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindSigned, 8 << index / 6,
                   index % 3);
}

}  // namespace heddle::backend
