// How Heddle's headers mark their functions. `nodebug` makes an inlined intrinsic report its caller's line.
#pragma once

#define __HEDDLE_ALWAYS_INLINE __attribute__((always_inline)) inline

#if defined(__CUDA__)
#define __HEDDLE_DEVICE __attribute__((device, nodebug)) __HEDDLE_ALWAYS_INLINE
#define __HEDDLE_HOST_DEVICE __attribute__((host, device, nodebug)) __HEDDLE_ALWAYS_INLINE
// A function without side effects that devicelib.bc defines.
#define __HEDDLE_LIBRARY extern "C" __attribute__((device, const, nothrow))
#else
#define __HEDDLE_HOST_DEVICE inline
#endif

// For a function that programs often define for themselves: being a template, it yields to theirs.
#define __HEDDLE_REPLACEABLE template <int = 0>

// The host pass sees every declaration, whatever the target.
#if defined(__CUDA_ARCH__)
#define __HEDDLE_ARCH_AT_LEAST(arch) (__CUDA_ARCH__ >= (arch))
#else
#define __HEDDLE_ARCH_AT_LEAST(arch) 1
#endif
