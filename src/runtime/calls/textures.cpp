// The calls on arrays, textures and surfaces.
#include "runtime/calls/calls.h"
#include "runtime/texture.h"

namespace heddle::runtime::calls {

Status MallocArray(Call& call, cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                   unsigned flags) {
  return Malloc3DArray(call, array, desc, {width, height, 0}, flags);
}

Status Malloc3DArray(Call& call, cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                     unsigned flags) {
  HEDDLE_TRY(require(array && desc));
  HEDDLE_ASSIGN(auto levels, create_array(call, {*desc, extent, flags}, 0));
  return store(array, levels.front().get());
}

Status MallocMipmappedArray(Call& call, cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* desc,
                            cudaExtent extent, unsigned numLevels, unsigned flags) {
  HEDDLE_TRY(require(mipmap && desc));
  HEDDLE_ASSIGN(auto levels, create_array(call, {*desc, extent, flags}, std::max(numLevels, 1U)));
  return store(mipmap, call.runtime.mipmaps.add(std::make_shared<backend::Levels>(levels), &call.context()));
}

Status GetMipmappedArrayLevel(Call& call, cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmap, unsigned level) {
  HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(mipmap));
  HEDDLE_TRY(require(level < levels->size()));
  return store(levelArray, (*levels)[level].get());
}

Status FreeArray(Call& call, cudaArray_t array) {
  if (!array) return {};
  HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
  return free_array(call, {found});
}

Status FreeMipmappedArray(Call& call, cudaMipmappedArray_t mipmap) {
  if (!mipmap) return {};
  HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(mipmap));
  HEDDLE_TRY(call.runtime.mipmaps.remove(mipmap));
  return free_array(call, *levels);
}

Status ArrayGetInfo(Call& call, cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
  if (desc) *desc = found->shape.format;
  if (extent) *extent = found->shape.extent;
  if (flags) *flags = found->shape.flags;
  return {};
}

Status GetChannelDesc(Call& call, cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
  return store(desc, found->shape.format);
}

Status CreateTextureObject(Call& call, cudaTextureObject_t* texture, const cudaResourceDesc* resDesc,
                           const cudaTextureDesc* texDesc, const cudaResourceViewDesc* viewDesc) {
  HEDDLE_TRY(require(texture && resDesc && texDesc));
  cudaTextureDesc sampling = *texDesc;
  if (viewDesc) {
    // As on a GPU, the read mode speaks of the resource's own format: floats that are viewed as integers stay floats.
    HEDDLE_ASSIGN(cudaChannelFormatDesc format, format_of_resource(call, *resDesc));
    bool is_float = format.f == cudaChannelFormatKindFloat,
         is_normalized = sampling.readMode == cudaReadModeNormalizedFloat;
    HEDDLE_TRY(require(!is_normalized || (!is_float && format.x < 32), cudaErrorInvalidNormSetting));
    if (resDesc->resType < cudaResourceTypeLinear)
      sampling.readMode =
          cudaTextureReadMode((is_float || is_normalized) && viewDesc->format < cudaResViewFormatUnsignedInt1);
  }
  return store(texture, create_texture(call, *resDesc, &sampling, viewDesc));
}

Status DestroyTextureObject(Call& call, cudaTextureObject_t texture) { return destroy_texture(call, texture, false); }

Status GetTextureObjectResourceDesc(Call& call, cudaResourceDesc* resDesc, cudaTextureObject_t texture) {
  HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
  return store(resDesc, found->spec.resource);
}

Status GetTextureObjectTextureDesc(Call& call, cudaTextureDesc* texDesc, cudaTextureObject_t texture) {
  HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
  return store(texDesc, found->spec.sampling);
}

Status GetTextureObjectResourceViewDesc(Call& call, cudaResourceViewDesc* viewDesc, cudaTextureObject_t texture) {
  HEDDLE_ASSIGN(auto found, find_texture(call, texture, false));
  return store(viewDesc, found->spec.view.value_or(cudaResourceViewDesc{}));
}

Status CreateSurfaceObject(Call& call, cudaSurfaceObject_t* surface, const cudaResourceDesc* resDesc) {
  HEDDLE_TRY(require(surface && resDesc));
  return store(surface, create_texture(call, *resDesc, nullptr));
}

Status DestroySurfaceObject(Call& call, cudaSurfaceObject_t surface) { return destroy_texture(call, surface, true); }

Status GetSurfaceObjectResourceDesc(Call& call, cudaResourceDesc* resDesc, cudaSurfaceObject_t surface) {
  HEDDLE_ASSIGN(auto found, find_texture(call, surface, true));
  return store(resDesc, found->spec.resource);
}

}  // namespace heddle::runtime::calls
