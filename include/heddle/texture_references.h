// CUDA 11's texture and surface references: file-scope variables that the host binds and kernels name.
#pragma once

#include "../channel_descriptor.h"

/// Binds a reference, or with no `resource` unbinds it. A surface has no `settings`.
extern "C" cudaError_t __heddleBindReference(const void* reference, const cudaResourceDesc* resource,
                                             const cudaTextureDesc* settings, size_t* offset);

/// It starts like cudaTextureDesc, field for field, so that the runtime can watch it for changes.
struct textureReference {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode __readMode;
  int sRGB;
  float __borderColor[4];
  int normalized;
  unsigned int maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, __seamlessCubemap;
  cudaChannelFormatDesc channelDesc;
};

struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

#define __HEDDLE_OLD_REFERENCE __HEDDLE_DEPRECATED("CUDA 12 removed texture and surface references; use objects")

namespace __heddle {

inline cudaError_t bind(size_t* offset, const textureReference* reference, const cudaResourceDesc& resource) {
  return __heddleBindReference(reference, &resource, reinterpret_cast<const cudaTextureDesc*>(reference), offset);
}

inline cudaResourceDesc linear_resource(const void* start, const cudaChannelFormatDesc& format, size_t bytes) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {const_cast<void*>(start), format, bytes};
  return resource;
}

inline cudaResourceDesc pitched_resource(const void* start, const cudaChannelFormatDesc& format, size_t width,
                                         size_t height, size_t pitch) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {const_cast<void*>(start), format, width, height, pitch};
  return resource;
}

inline cudaResourceDesc array_resource(cudaArray_const_t array) {
  cudaResourceDesc resource = {};
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

}  // namespace __heddle

__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture(size_t* offset, const textureReference* texref,
                                                          const void* devPtr, const cudaChannelFormatDesc* desc,
                                                          size_t size = UINT_MAX) {
  return __heddle::bind(offset, texref, __heddle::linear_resource(devPtr, *desc, size));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& tex,
                                                          const void* devPtr, const cudaChannelFormatDesc& desc,
                                                          size_t size = UINT_MAX) {
  return __heddle::bind(offset, &tex, __heddle::linear_resource(devPtr, desc, size));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& tex,
                                                          const void* devPtr, size_t size = UINT_MAX) {
  return __heddle::bind(offset, &tex, __heddle::linear_resource(devPtr, tex.channelDesc, size));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* texref,
                                                            const void* devPtr, const cudaChannelFormatDesc* desc,
                                                            size_t width, size_t height, size_t pitch) {
  return __heddle::bind(offset, texref, __heddle::pitched_resource(devPtr, *desc, width, height, pitch));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& tex,
                                                            const void* devPtr, const cudaChannelFormatDesc& desc,
                                                            size_t width, size_t height, size_t pitch) {
  return __heddle::bind(offset, &tex, __heddle::pitched_resource(devPtr, desc, width, height, pitch));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& tex,
                                                            const void* devPtr, size_t width, size_t height,
                                                            size_t pitch) {
  return __heddle::bind(offset, &tex, __heddle::pitched_resource(devPtr, tex.channelDesc, width, height, pitch));
}
// An array knows its own format.
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTextureToArray(const textureReference* texref,
                                                                 cudaArray_const_t array,
                                                                 const cudaChannelFormatDesc*) {
  return __heddle::bind(nullptr, texref, __heddle::array_resource(array));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindTextureToArray(const textureReference& tex, cudaArray_const_t array,
                                                                 const cudaChannelFormatDesc& = {}) {
  return __heddle::bind(nullptr, &tex, __heddle::array_resource(array));
}
__HEDDLE_OLD_REFERENCE inline cudaError_t cudaBindSurfaceToArray(const surfaceReference& surf, cudaArray_const_t array,
                                                                 const cudaChannelFormatDesc& = {}) {
  cudaResourceDesc resource = __heddle::array_resource(array);
  return __heddleBindReference(&surf, &resource, nullptr, nullptr);
}
inline cudaError_t cudaUnbindTexture(const textureReference* texref) {
  return __heddleBindReference(texref, nullptr, nullptr, nullptr);
}
inline cudaError_t cudaUnbindTexture(const textureReference& tex) { return cudaUnbindTexture(&tex); }

#ifdef __CUDA__

/// In a namespace, so that a program may still declare a `texture` or `surface` of its own.
namespace __heddle_references {

template <class T, int Geometry = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
#ifndef __CUDA_ARCH__
  texture(int normalizedCoords = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp,
          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
      : textureReference{{address, address, address},
                         filter,
                         Mode,
                         0,
                         {},
                         normalizedCoords,
                         0,
                         cudaFilterModePoint,
                         0,
                         0,
                         0,
                         0,
                         0,
                         format} {}
#else
  texture() = default;
#endif
};

template <class T, int Geometry = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

}  // namespace __heddle_references
using namespace __heddle_references;

#endif
