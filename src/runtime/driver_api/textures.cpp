// The driver API: arrays, and textures and surfaces as objects.
#include "runtime/driver_api/textures.h"

#include "backend/driver_formats.h"
#include "runtime/driver_api/driver_call.h"
#include "runtime/texture.h"

namespace heddle::runtime {
namespace {

using backend::runtime_format;

CUresult get_resource(CUDA_RESOURCE_DESC* resource, uint64_t handle, bool is_surface, Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_ASSIGN(auto found, find_texture(call, handle, is_surface));
        return store(resource, backend::driver_resource(found->spec.resource));
      },
      caller);
}

}  // namespace

Result<Resource> runtime_resource(Call& call, const CUDA_RESOURCE_DESC& resource) {
  Resource result{{cudaResourceType(resource.resType)}};
  auto& to = result.description.res;
  const auto& from = resource.res;
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY: {
      HEDDLE_ASSIGN(auto array, call.runtime.arrays.find(from.array.hArray));
      result.format = array->shape.format;
      to.array.array = cudaArray_t(from.array.hArray);
      return result;
    }
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: {
      HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(from.mipmap.hMipmappedArray));
      result.format = levels->front()->shape.format;
      to.mipmap.mipmap = cudaMipmappedArray_t(from.mipmap.hMipmappedArray);
      return result;
    }
    case CU_RESOURCE_TYPE_LINEAR:
      result.format = runtime_format(from.linear.format, from.linear.numChannels);
      to.linear = {pointer_to(from.linear.devPtr), result.format, from.linear.sizeInBytes};
      return result;
    case CU_RESOURCE_TYPE_PITCH2D:
      result.format = runtime_format(from.pitch2D.format, from.pitch2D.numChannels);
      to.pitch2D = {pointer_to(from.pitch2D.devPtr), result.format, from.pitch2D.width, from.pitch2D.height,
                    from.pitch2D.pitchInBytes};
      return result;
  }
  return fail(cudaErrorInvalidValue);
}

extern "C" {

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  CUDA_ARRAY3D_DESCRIPTOR flat{descriptor->Width, descriptor->Height, 0, descriptor->Format, descriptor->NumChannels};
  return cuArray3DCreate(array, &flat);
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  const auto& [width, height, depth, format, channels, flags] = *descriptor;
  cudaChannelFormatDesc texel = runtime_format(format, channels);
  return CoreCall(calls::Malloc3DArray)(array, &texel, cudaExtent{width, height, depth}, flags);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* descriptor,
                                unsigned numLevels) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  const auto& [width, height, depth, format, channels, flags] = *descriptor;
  cudaChannelFormatDesc texel = runtime_format(format, channels);
  return CoreCall(calls::MallocMipmappedArray)(mipmap, &texel, cudaExtent{width, height, depth}, numLevels, flags);
}

// Unlike the runtime's, these take no null.
CUresult cuArrayDestroy(CUarray array) { return array ? CoreCall(calls::FreeArray)(array) : CUDA_ERROR_INVALID_HANDLE; }

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  return mipmap ? CoreCall(calls::FreeMipmappedArray)(mipmap) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    const auto& [format, extent, flags] = found->shape;
    return store(descriptor,
                 CUDA_ARRAY3D_DESCRIPTOR{extent.width, extent.height, extent.depth, backend::driver_format(format),
                                         backend::channel_count(format), flags});
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR full{.Format = CU_AD_FORMAT_FLOAT};
  if (CUresult result = cuArray3DGetDescriptor(&full, array)) return result;
  if (!descriptor || full.Depth) return CUDA_ERROR_INVALID_VALUE;
  *descriptor = {full.Width, full.Height, full.Format, full.NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(texture && resource && sampling));
    HEDDLE_ASSIGN(Resource found, runtime_resource(call, *resource));
    const auto* chosen = reinterpret_cast<const cudaResourceViewDesc*>(view);
    bool has_new_format = chosen && resource->resType < CU_RESOURCE_TYPE_LINEAR &&
                          chosen->format > cudaResViewFormatNone && chosen->format <= cudaResViewFormatFloat4;
    cudaTextureDesc settings =
        backend::runtime_sampling(*sampling, has_new_format ? backend::viewed_format(chosen->format) : found.format);
    return store(texture, create_texture(call, found.description, &settings, chosen));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(surface && resource));
    HEDDLE_ASSIGN(Resource found, runtime_resource(call, *resource));
    return store(surface, create_texture(call, found.description, nullptr));
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return get_resource(resource, texture, false);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return get_resource(resource, surface, true);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
    return store(sampling, backend::driver_sampling(found->spec.sampling));
  });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels, CUdevice device) {
  cudaChannelFormatDesc texel = runtime_format(format, channels);
  return CoreCall(calls::DeviceGetTexture1DLinearMaxWidth, Needs::Devices)(width, texel.x ? &texel : nullptr, device);
}

}  // extern "C"
}  // namespace heddle::runtime
