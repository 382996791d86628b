// How the driver API spells the runtime API's descriptions of textures, copies and stream values, and back.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>
#include <bit>

#include "backend/commands.h"
#include "backend/texel_formats.h"

namespace heddle::backend {

inline CUarray_format driver_format(const cudaChannelFormatDesc& format) {
  if (is_normalized_kind(format.f))
    return CUarray_format(int(CU_AD_FORMAT_UNORM_INT8X1) + format.f - kFirstNormalizedKind);
  if (format.f == cudaChannelFormatKindFloat) return format.x == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  int narrowest = format.f == cudaChannelFormatKindSigned ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  return CUarray_format(narrowest + std::countr_zero(unsigned(format.x) / 8));
}

inline unsigned channel_count(const cudaChannelFormatDesc& format) { return format.w ? 4 : format.y ? 2 : 1; }

/// A format with no channels if there is no such format.
inline cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channels) {
  if (format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4) {
    cudaChannelFormatDesc only =
        normalized_format(cudaChannelFormatKind(format - CU_AD_FORMAT_UNORM_INT8X1 + kFirstNormalizedKind));
    if (channel_count(only) == channels) return only;
  }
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

/// An array keeps its handle.
inline CUDA_RESOURCE_DESC driver_resource(const cudaResourceDesc& resource) {
  CUDA_RESOURCE_DESC result{CUresourcetype(resource.resType), {.reserved = {}}};
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  switch (resource.resType) {
    case cudaResourceTypeArray: result.res.array.hArray = CUarray(resource.res.array.array); break;
    case cudaResourceTypeMipmappedArray:
      result.res.mipmap.hMipmappedArray = CUmipmappedArray(resource.res.mipmap.mipmap);
      break;
    case cudaResourceTypeLinear:
      result.res.linear = {CUdeviceptr(linear.devPtr), driver_format(linear.desc), channel_count(linear.desc),
                           linear.sizeInBytes};
      break;
    case cudaResourceTypePitch2D:
      result.res.pitch2D = {CUdeviceptr(pitched.devPtr),
                            driver_format(pitched.desc),
                            channel_count(pitched.desc),
                            pitched.width,
                            pitched.height,
                            pitched.pitchInBytes};
      break;
  }
  return result;
}

/// `known` is the type of an end in memory that CUDA allocated or registered.
inline CUDA_MEMCPY3D driver_copy(const Copy& copy, CUarray to_array, CUarray from_array, CUmemorytype known) {
  const auto& [to, from, extent, deferred] = copy;
  auto type_of = [&](const CopyEnd& end) {
    return end.array ? CU_MEMORYTYPE_ARRAY : end.kind == MemoryKind::Pageable ? CU_MEMORYTYPE_HOST : known;
  };
  return {from.origin.x,
          from.origin.y,
          from.origin.z,
          0,
          type_of(from),
          reinterpret_cast<void*>(from.address),
          from.address,
          from_array,
          nullptr,
          from.pitch,
          from.slice_rows,
          to.origin.x,
          to.origin.y,
          to.origin.z,
          0,
          type_of(to),
          reinterpret_cast<void*>(to.address),
          to.address,
          to_array,
          nullptr,
          to.pitch,
          to.slice_rows,
          extent.width,
          extent.height,
          extent.depth};
}

inline CUstreamBatchMemOpParams driver_operation(CUstreamBatchMemOpType type, Address address, uint64_t value,
                                                 unsigned flags) {
  CUstreamBatchMemOpParams operation{.pad = {}};
  operation.waitValue.operation = type;
  operation.waitValue.address = address;
  operation.waitValue.value64 = value;
  operation.waitValue.flags = flags;
  return operation;
}

inline std::vector<CUstreamBatchMemOpParams> driver_operations(const ValueSteps& values) {
  std::vector<CUstreamBatchMemOpParams> operations;
  for (const ValueStep& step : values.steps) {
    CUstreamBatchMemOpType wait = step.bytes == 8 ? CU_STREAM_MEM_OP_WAIT_VALUE_64 : CU_STREAM_MEM_OP_WAIT_VALUE_32;
    CUstreamBatchMemOpType write = step.bytes == 8 ? CU_STREAM_MEM_OP_WRITE_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_32;
    CUstreamBatchMemOpType type = step.is_wait() ? wait : step.bytes ? write : CU_STREAM_MEM_OP_BARRIER;
    operations.push_back(driver_operation(type, step.address, step.value, step.is_wait() ? unsigned(step.action) : 0));
  }
  return operations;
}

}  // namespace heddle::backend
