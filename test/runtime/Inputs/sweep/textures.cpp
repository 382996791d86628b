// Arrays, textures and surfaces.
#include "sweep.h"

namespace {

const CUDA_ARRAY_DESCRIPTOR kPlane{16, 4, CU_AD_FORMAT_FLOAT, 1};
const CUDA_ARRAY3D_DESCRIPTOR kVolume{16, 4, 2, CU_AD_FORMAT_FLOAT, 1};

CUmipmappedArray new_mipmap() { return MADE(CUmipmappedArray, cuMipmappedArrayCreate, &kVolume, 2); }

void sweep_arrays(cudaArray_t array) {
  CALL(cudaMallocArray, out, &kFloats, 16, 4, 0);
  CALL(cudaMalloc3DArray, out, &kFloats, cudaExtent{16, 4, 2}, 0);
  CALL(cudaMallocMipmappedArray, out, &kFloats, cudaExtent{16, 4, 2}, 2, 0);
  CALL(cuArrayCreate, out, &kPlane);
  CALL(cuArray3DCreate, out, &kVolume);
  CALL(cuMipmappedArrayCreate, out, &kVolume, 2);
  PAIR(cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel, out, new_mipmap(), 1);
  CALL(cudaFreeArray, may(new_array()));
  CALL(cudaFreeMipmappedArray, may(new_mipmap()));
  CALL(cuArrayDestroy, new_array());
  CALL(cuMipmappedArrayDestroy, new_mipmap());
  CALL(cudaArrayGetInfo, may(out), may(out), may(out), array);
  CALL(cudaGetChannelDesc, out, array);
  CALL(cuArrayGetDescriptor, out, array);
  CALL(cuArray3DGetDescriptor, out, array);
  CALL(cudaDeviceGetTexture1DLinearMaxWidth, out, &kFloats, 0);
  CALL(cuDeviceGetTexture1DLinearMaxWidth, out, CU_AD_FORMAT_FLOAT, 1, 0);
}

void sweep_objects(cudaArray_t array) {
  // Both APIs describe an array alike, and take zeros for plain sampling.
  cudaResourceDesc resource{cudaResourceTypeArray, {{array}}};
  auto* sampling = reinterpret_cast<cudaTextureDesc*>(to(CUDA_TEXTURE_DESC{}));
  auto texture = [&] { return MADE(cudaTextureObject_t, cudaCreateTextureObject, &resource, sampling, nullptr); };
  auto surface = [&] { return MADE(cudaSurfaceObject_t, cudaCreateSurfaceObject, &resource); };
  PAIR(cudaCreateTextureObject, cuTexObjectCreate, out, &resource, sampling,
       may(to(cudaResourceViewDesc{cudaResViewFormatFloat1, 16, 4})));
  PAIR(cudaDestroyTextureObject, cuTexObjectDestroy, texture());
  PAIR(cudaGetTextureObjectResourceDesc, cuTexObjectGetResourceDesc, out, texture());
  PAIR(cudaGetTextureObjectTextureDesc, cuTexObjectGetTextureDesc, out, texture());
  PAIR(cudaGetTextureObjectResourceViewDesc, cuTexObjectGetResourceViewDesc, out, texture());
  PAIR(cudaCreateSurfaceObject, cuSurfObjectCreate, out, &resource);
  PAIR(cudaDestroySurfaceObject, cuSurfObjectDestroy, surface());
  PAIR(cudaGetSurfaceObjectResourceDesc, cuSurfObjectGetResourceDesc, out, surface());
}

void sweep_references(cudaArray_t array) {
  CUtexref texture = MADE(CUtexref, cuTexRefCreate);
  CUsurfref surface = MADE(CUsurfref, cuModuleGetSurfRef, module, "surface");
  CALL(cuModuleGetTexRef, out, module, "texture");
  CALL(cuModuleGetSurfRef, out, module, "surface");
  CALL(cuTexRefCreate, out);
  CALL(cuTexRefDestroy, MADE(CUtexref, cuTexRefCreate));
#define SET_AND_GET(name, ...)                   \
  CALL(cuTexRefSet##name, texture, __VA_ARGS__); \
  CALL(cuTexRefGet##name, out, texture)
  SET_AND_GET(Array, array, CU_TRSA_OVERRIDE_FORMAT);
  SET_AND_GET(MipmappedArray, new_mipmap(), CU_TRSA_OVERRIDE_FORMAT);
  SET_AND_GET(FilterMode, CU_TR_FILTER_MODE_LINEAR);
  SET_AND_GET(MipmapFilterMode, CU_TR_FILTER_MODE_LINEAR);
  SET_AND_GET(MipmapLevelBias, 1.0F);
  SET_AND_GET(MaxAnisotropy, 1);
  SET_AND_GET(BorderColor, out);
  SET_AND_GET(Flags, 0);
  CALL(cuTexRefSetAddress, may(out), texture, memory, 64);
  CALL(cuTexRefSetAddress2D, texture, &kPlane, memory, 64);
  CALL(cuTexRefGetAddress, out, texture);
  CALL(cuTexRefSetFormat, texture, CU_AD_FORMAT_FLOAT, 1);
  CALL(cuTexRefGetFormat, may(out), may(out), texture);
  CALL(cuTexRefSetAddressMode, texture, 0, CU_TR_ADDRESS_MODE_CLAMP);
  CALL(cuTexRefGetAddressMode, out, texture, 0);
  CALL(cuTexRefSetMipmapLevelClamp, texture, 0.0F, 1.0F);
  CALL(cuTexRefGetMipmapLevelClamp, out, out, texture);
  CALL(cuSurfRefSetArray, surface, array, 0);
  CALL(cuSurfRefGetArray, out, surface);
}

}  // namespace

void sweep_textures() {
  for (auto topic : {sweep_arrays, sweep_objects, sweep_references}) topic(new_array());
}
