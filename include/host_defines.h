// CUDA's qualifiers. To a plain C or C++ compiler they mean nothing.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device)) __attribute__((annotate("heddle.managed")))
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#endif

// Clang's own `cluster_dims` takes neither an empty list nor more than eight blocks.
#if defined(__CUDA__) && defined(__CUDA_ARCH__)
#define __cluster_dims__(...) __attribute__((annotate("heddle.cluster_dims", ##__VA_ARGS__)))
#define __maxnreg__(registers) __attribute__((annotate("heddle.maxnreg", registers)))
#else
#define __cluster_dims__(...)
#define __maxnreg__(registers)
#endif

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)
#define __inline_hint__ __inline__
#define __device_builtin__
#define __cudart_builtin__
#define CUDARTAPI
#define CUDART_CB

#define __HEDDLE_DEPRECATED(advice) __attribute__((deprecated(advice)))
#define __HEDDLE_INLINE static __inline__ __host__ __device__ __attribute__((always_inline, unused))
#ifdef __cplusplus
#define __HEDDLE_DEFAULT(value) = value
#else
#define __HEDDLE_DEFAULT(value)
#endif

// With a default stream for each thread, calls that use the default stream go to twins with these suffixes.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __HEDDLE_PTDS(name) __asm__(#name "_ptds")
#define __HEDDLE_PTSZ(name) __asm__(#name "_ptsz")
#else
#define __HEDDLE_PTDS(name)
#define __HEDDLE_PTSZ(name)
#endif
