// The runtime API: arrays, textures and surfaces.
#include <heddle/texture_references.h>

#include "runtime/api/api_call.h"
#include "runtime/texture.h"

namespace heddle::runtime {
extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, desc, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                              unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(array && desc));
    HEDDLE_ASSIGN(auto levels, create_array(call, {*desc, extent, flags}, 0));
    return store(array, levels.front().get());
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* desc, cudaExtent extent,
                                     unsigned numLevels, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(mipmap && desc));
    HEDDLE_ASSIGN(auto levels, create_array(call, {*desc, extent, flags}, std::max(numLevels, 1U)));
    return store(mipmap, call.runtime.mipmaps.add(std::make_shared<backend::Levels>(levels), &call.context()));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmap, unsigned level) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(mipmap));
    HEDDLE_TRY(require(level < levels->size()));
    return store(levelArray, (*levels)[level].get());
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api_call([&](Call& call) -> Status {
    if (!array) return {};
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    return free_array(call, {found});
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return api_call([&](Call& call) -> Status {
    if (!mipmap) return {};
    HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(mipmap));
    HEDDLE_TRY(call.runtime.mipmaps.remove(mipmap));
    return free_array(call, *levels);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    if (desc) *desc = found->shape.format;
    if (extent) *extent = found->shape.extent;
    if (flags) *flags = found->shape.flags;
    return {};
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    return store(desc, found->shape.format);
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resDesc,
                                    const cudaTextureDesc* texDesc, const cudaResourceViewDesc* viewDesc) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(texture && resDesc && texDesc));
    if (viewDesc) return refuse(cudaErrorNotSupported, "resource views of textures are not supported");
    return store(texture, create_texture(call, *resDesc, texDesc));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return api_call([&](Call& call) { return destroy_texture(call, texture, false); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resDesc, cudaTextureObject_t texture) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
    return store(resDesc, found->spec.resource);
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texDesc, cudaTextureObject_t texture) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
    return store(texDesc, found->spec.sampling);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resDesc) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(surface && resDesc));
    return store(surface, create_texture(call, *resDesc, nullptr));
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return api_call([&](Call& call) { return destroy_texture(call, surface, true); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resDesc, cudaSurfaceObject_t surface) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_texture(call, surface, true));
    return store(resDesc, found->spec.resource);
  });
}

cudaError_t __heddleBindReference(const void* reference, const cudaResourceDesc* resource,
                                  const cudaTextureDesc* settings, size_t* offset) {
  return api_call([&](Call& call) {
    return resource ? bind_reference(call, reference, *resource, settings, offset) : unbind_reference(call, reference);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
