// How the driver API spells the runtime API's descriptions of textures, and back.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>
#include <bit>

namespace heddle::backend {

inline CUarray_format driver_format(const cudaChannelFormatDesc& format) {
  if (format.f == cudaChannelFormatKindFloat) return format.x == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  int narrowest = format.f == cudaChannelFormatKindSigned ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  return CUarray_format(narrowest + std::countr_zero(unsigned(format.x) / 8));
}

inline unsigned channel_count(const cudaChannelFormatDesc& format) { return format.w ? 4 : format.y ? 2 : 1; }

/// A format with no channels if there is no such format.
inline cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channels) {
  for (cudaChannelFormatKind kind :
       {cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat}) {
    for (int bits : {32, 16, 8}) {
      cudaChannelFormatDesc candidate{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0,
                                      kind};
      if (driver_format(candidate) == format && channel_count(candidate) == channels) return candidate;
    }
  }
  return {0, 0, 0, 0, cudaChannelFormatKindNone};
}

inline CUDA_TEXTURE_DESC driver_sampling(const cudaTextureDesc& sampling) {
  CUDA_TEXTURE_DESC result{{},
                           CUfilter_mode(sampling.filterMode),
                           0,
                           sampling.maxAnisotropy,
                           CUfilter_mode(sampling.mipmapFilterMode),
                           sampling.mipmapLevelBias,
                           sampling.minMipmapLevelClamp,
                           sampling.maxMipmapLevelClamp};
  for (int axis = 0; axis < 3; ++axis) result.addressMode[axis] = CUaddress_mode(sampling.addressMode[axis]);
  std::ranges::copy(sampling.borderColor, result.borderColor);
  if (sampling.readMode == cudaReadModeElementType) result.flags |= CU_TRSF_READ_AS_INTEGER;
  if (sampling.normalizedCoords) result.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (sampling.sRGB) result.flags |= CU_TRSF_SRGB;
  if (sampling.disableTrilinearOptimization) result.flags |= CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;
  if (sampling.seamlessCubemap) result.flags |= CU_TRSF_SEAMLESS_CUBEMAP;
  return result;
}

/// The driver normalises only 8- and 16-bit integers, and ignores the request for other formats.
inline cudaTextureDesc runtime_sampling(const CUDA_TEXTURE_DESC& sampling, const cudaChannelFormatDesc& format) {
  auto has = [&](unsigned flag) { return int((sampling.flags & flag) != 0); };
  bool normalizes = !has(CU_TRSF_READ_AS_INTEGER) && format.f != cudaChannelFormatKindFloat && format.x < 32;
  cudaTextureDesc result{{},
                         cudaTextureFilterMode(sampling.filterMode),
                         cudaTextureReadMode(normalizes),
                         has(CU_TRSF_SRGB),
                         {},
                         has(CU_TRSF_NORMALIZED_COORDINATES),
                         sampling.maxAnisotropy,
                         cudaTextureFilterMode(sampling.mipmapFilterMode),
                         sampling.mipmapLevelBias,
                         sampling.minMipmapLevelClamp,
                         sampling.maxMipmapLevelClamp,
                         has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
                         has(CU_TRSF_SEAMLESS_CUBEMAP)};
  for (int axis = 0; axis < 3; ++axis) result.addressMode[axis] = cudaTextureAddressMode(sampling.addressMode[axis]);
  std::ranges::copy(sampling.borderColor, result.borderColor);
  return result;
}

}  // namespace heddle::backend
