// int2, float4 and their kin, and dim3.
#pragma once
#define __VECTOR_TYPES_H__

#include "host_defines.h"

// clang-format off
#define __HEDDLE_VECTOR4(name, T, alignment) typedef struct __align__(alignment) name { T x, y, z, w; } name;
#define __HEDDLE_VECTOR_FAMILY(family, T, alignment2, alignment4)       \
  typedef struct family##1 { T x; } family##1;                          \
  typedef struct __align__(alignment2) family##2 { T x, y; } family##2; \
  typedef struct family##3 { T x, y, z; } family##3;                    \
  __HEDDLE_VECTOR4(family##4, T, alignment4)
#define __HEDDLE_WIDE_FAMILY(family, T)   \
  __HEDDLE_VECTOR_FAMILY(family, T, 16, 16) \
  __HEDDLE_VECTOR4(family##4_16a, T, 16)  \
  __HEDDLE_VECTOR4(family##4_32a, T, 32)
// clang-format on
#include "heddle/vectors.def"
#undef __HEDDLE_VECTOR4

typedef struct dim3 {
  unsigned int x, y, z;
#if defined(__cplusplus) && __cplusplus >= 201103L
  __host__ __device__ constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#elif defined(__cplusplus)
  __host__ __device__ dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1) : x(vx), y(vy), z(vz) {}
  __host__ __device__ dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
#endif
} dim3;
