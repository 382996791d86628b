// Reading textures and surfaces in device code.
#pragma once

#include "texture_references.h"

namespace __heddle {

typedef unsigned long long image_handle;

template <class T, class Register>
__device__ __forceinline__ T pack_texel(const Register (&channels)[4]) {
  typename texel<T>::element elements[texel<T>::channels];
  for (int i = 0; i < texel<T>::channels; ++i) elements[i] = channels[i];
  T value;
  __builtin_memcpy(&value, elements, sizeof value);
  return value;
}

/// What a reference gives: its own type, or as many floats.
template <class T, int Mode, int Channels = texel<T>::channels>
struct fetched {
  typedef T type;
};
template <class T>
struct fetched<T, cudaReadModeNormalizedFloat, 1> {
  typedef float type;
};
template <class T>
struct fetched<T, cudaReadModeNormalizedFloat, 2> {
  typedef float2 type;
};
template <class T>
struct fetched<T, cudaReadModeNormalizedFloat, 4> {
  typedef float4 type;
};

/// In device code a reference is its handle.
template <class Reference>
__device__ __forceinline__ image_handle handle_of(Reference reference) {
  image_handle handle;
  asm("mov.u64 %0, %1;" : "=l"(handle) : "l"(reference));
  return handle;
}

}  // namespace __heddle

#define __HEDDLE_LIST(...) __VA_ARGS__

// `head.TYPE.tail {%0, %1, %2, %3}, operands`, where %4 is the texture and the inputs follow.
#define __HEDDLE_TEX_ASM(head, type, constraint, tail, inputs)                                          \
  asm volatile(head "." type "." tail                                                                   \
               : "=" constraint(c[0]), "=" constraint(c[1]), "=" constraint(c[2]), "=" constraint(c[3]) \
               : "l"(handle), __HEDDLE_LIST inputs)
#define __HEDDLE_TEX_BODY(head, tail, inputs)                        \
  if (int(__heddle::texel<T>::kind) == cudaChannelFormatKindFloat) { \
    float c[4];                                                      \
    __HEDDLE_TEX_ASM(head, "f32", "f", tail, inputs);                \
    return __heddle::pack_texel<T>(c);                               \
  }                                                                  \
  int c[4];                                                          \
  if (int(__heddle::texel<T>::kind) == cudaChannelFormatKindSigned)  \
    __HEDDLE_TEX_ASM(head, "s32", "r", tail, inputs);                \
  else                                                               \
    __HEDDLE_TEX_ASM(head, "u32", "r", tail, inputs);                \
  return __heddle::pack_texel<T>(c);

// Each fetch has three forms: it returns a T, stores one, or takes a reference.
#define __HEDDLE_TEX(name, parameters, arguments, head, coordinate, operands, inputs)                                \
  template <class T>                                                                                                 \
  __device__ __forceinline__ T name(cudaTextureObject_t handle, __HEDDLE_LIST parameters) {                          \
    __HEDDLE_TEX_BODY(head ".v4", coordinate " {%0, %1, %2, %3}, " operands ";", inputs)                             \
  }                                                                                                                  \
  template <class T>                                                                                                 \
  __device__ __forceinline__ void name(T* out, cudaTextureObject_t handle, __HEDDLE_LIST parameters) {               \
    *out = name<T>(handle, __HEDDLE_LIST arguments);                                                                 \
  }                                                                                                                  \
  template <class T, int Geometry, cudaTextureReadMode Mode>                                                         \
  __device__ __forceinline__ typename __heddle::fetched<T, Mode>::type name(                                         \
      __heddle_references::texture<T, Geometry, Mode> reference, __HEDDLE_LIST parameters) {                         \
    return name<typename __heddle::fetched<T, Mode>::type>(__heddle::handle_of(reference), __HEDDLE_LIST arguments); \
  }
#include "texture_fetches.def"

namespace __heddle {
#define __HEDDLE_GATHER(name, channel)                                                                     \
  template <class T>                                                                                       \
  __device__ __forceinline__ T name(image_handle handle, float x, float y) {                               \
    __HEDDLE_TEX_BODY("tld4." channel ".2d.v4", "f32 {%0, %1, %2, %3}, [%4, {%5, %6}];", ("f"(x), "f"(y))) \
  }
__HEDDLE_GATHER(gather_x, "r")
__HEDDLE_GATHER(gather_y, "g")
__HEDDLE_GATHER(gather_z, "b")
__HEDDLE_GATHER(gather_w, "a")
}  // namespace __heddle

template <class T>
__device__ __forceinline__ T tex2Dgather(cudaTextureObject_t handle, float x, float y, int comp = 0) {
  switch (comp) {
    case 0: return __heddle::gather_x<T>(handle, x, y);
    case 1: return __heddle::gather_y<T>(handle, x, y);
    case 2: return __heddle::gather_z<T>(handle, x, y);
    default: return __heddle::gather_w<T>(handle, x, y);
  }
}
template <class T>
__device__ __forceinline__ void tex2Dgather(T* out, cudaTextureObject_t handle, float x, float y, int comp = 0) {
  *out = tex2Dgather<T>(handle, x, y, comp);
}

// A surface instruction is chosen by the size of T and by the boundary mode. Its data is %0 to %3 in 32-bit registers
// or %4 in a 16-bit one, its surface is %5, and its coordinates are %6 to %9.
#define __HEDDLE_SURFACE_ASM(text)                                                          \
  asm volatile(text                                                                         \
               : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3]), "+h"(half) \
               : "l"(handle), "r"(a), "r"(b), "r"(c), "r"(0)                                \
               : "memory")
#define __HEDDLE_SULD(geometry, type, mode, data, place) \
  __HEDDLE_SURFACE_ASM("suld.b." geometry type mode " {" data "}, [%5, {" place "}];")
#define __HEDDLE_SUST(geometry, type, mode, data, place) \
  __HEDDLE_SURFACE_ASM("sust.b." geometry type mode " [%5, {" place "}], {" data "};")
#define __HEDDLE_SURFACE_MODES(access, bytes, geometry, type, data, place)                                \
  if (sizeof(T) == bytes && mode == cudaBoundaryModeZero) access(geometry, type, ".zero", data, place);   \
  if (sizeof(T) == bytes && mode == cudaBoundaryModeClamp) access(geometry, type, ".clamp", data, place); \
  if (sizeof(T) == bytes && mode == cudaBoundaryModeTrap) access(geometry, type, ".trap", data, place);
#define __HEDDLE_SURFACE_ACCESS(name, access, geometry, place)                                                        \
  template <class T>                                                                                                  \
  __device__ __forceinline__ void name(T& value, image_handle handle, cudaSurfaceBoundaryMode mode, int a, int b = 0, \
                                       int c = 0) {                                                                   \
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,                                              \
                  "a surface moves 1, 2, 4, 8 or 16 bytes at once");                                                  \
    unsigned words[4] = {};                                                                                           \
    unsigned short half = 0;                                                                                          \
    void* data = sizeof(T) < 4 ? (void*)&half : (void*)words;                                                         \
    __builtin_memcpy(data, (void*)&value, sizeof(T));                                                                 \
    __HEDDLE_SURFACE_MODES(access, 1, geometry, ".b8", "%4", place)                                                   \
    __HEDDLE_SURFACE_MODES(access, 2, geometry, ".b16", "%4", place)                                                  \
    __HEDDLE_SURFACE_MODES(access, 4, geometry, ".b32", "%0", place)                                                  \
    __HEDDLE_SURFACE_MODES(access, 8, geometry, ".v2.b32", "%0, %1", place)                                           \
    __HEDDLE_SURFACE_MODES(access, 16, geometry, ".v4.b32", "%0, %1, %2, %3", place)                                  \
    __builtin_memcpy((void*)&value, data, sizeof(T));                                                                 \
  }
#define __HEDDLE_SURFACE_GEOMETRY(name, geometry, place)               \
  __HEDDLE_SURFACE_ACCESS(load_##name, __HEDDLE_SULD, geometry, place) \
  __HEDDLE_SURFACE_ACCESS(store_##name, __HEDDLE_SUST, geometry, place)

namespace __heddle {
__HEDDLE_SURFACE_GEOMETRY(line, "1d", "%6")
__HEDDLE_SURFACE_GEOMETRY(plane, "2d", "%6, %7")
__HEDDLE_SURFACE_GEOMETRY(volume, "3d", "%6, %7, %8, %9")
__HEDDLE_SURFACE_GEOMETRY(lines, "a1d", "%6, %7")
__HEDDLE_SURFACE_GEOMETRY(planes, "a2d", "%6, %7, %8, %9")

/// A surface object, or a reference.
struct any_surface {
  __device__ __forceinline__ any_surface(cudaSurfaceObject_t object) : handle(object) {}
  template <class T, int Geometry>
  __device__ __forceinline__ any_surface(__heddle_references::surface<T, Geometry> reference)
      : handle(handle_of(reference)) {}
  image_handle handle;
};
}  // namespace __heddle

#define __HEDDLE_SURFACE(name, geometry, parameters, arguments)                                              \
  template <class T>                                                                                         \
  __device__ __forceinline__ void name##read(T* out, __heddle::any_surface surf, __HEDDLE_LIST parameters,   \
                                             cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
    T value = T();                                                                                           \
    __heddle::load_##geometry(value, surf.handle, mode, __HEDDLE_LIST arguments);                            \
    *out = value;                                                                                            \
  }                                                                                                          \
  template <class T>                                                                                         \
  __device__ __forceinline__ T name##read(__heddle::any_surface surf, __HEDDLE_LIST parameters,              \
                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {             \
    T value = T();                                                                                           \
    __heddle::load_##geometry(value, surf.handle, mode, __HEDDLE_LIST arguments);                            \
    return value;                                                                                            \
  }                                                                                                          \
  template <class T>                                                                                         \
  __device__ __forceinline__ void name##write(T value, __heddle::any_surface surf, __HEDDLE_LIST parameters, \
                                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {         \
    __heddle::store_##geometry(value, surf.handle, mode, __HEDDLE_LIST arguments);                           \
  }
__HEDDLE_SURFACE(surf1D, line, (int x), (x))
__HEDDLE_SURFACE(surf2D, plane, (int x, int y), (x, y))
__HEDDLE_SURFACE(surf3D, volume, (int x, int y, int z), (x, y, z))
__HEDDLE_SURFACE(surf1DLayered, lines, (int x, int layer), (layer, x))
__HEDDLE_SURFACE(surf2DLayered, planes, (int x, int y, int layer), (layer, x, y))
__HEDDLE_SURFACE(surfCubemap, planes, (int x, int y, int face), (face, x, y))
__HEDDLE_SURFACE(surfCubemapLayered, planes, (int x, int y, int layerFace), (layerFace, x, y))
