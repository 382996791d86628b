// The runtime API's calls for EGL. Each is refused when it is called.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "cuda_runtime.h"

#define CUDA_EGL_MAX_PLANES 3

typedef struct CUeglStreamConnection_st* cudaEglStreamConnection;
typedef enum cudaEglFrameType_enum { cudaEglFrameTypeArray, cudaEglFrameTypePitch } cudaEglFrameType;
typedef enum cudaEglResourceLocationFlags_enum {
  cudaEglResourceLocationSysmem,
  cudaEglResourceLocationVidmem
} cudaEglResourceLocationFlags;

typedef enum cudaEglColorFormat_enum {
#define __HEDDLE_EGL_FORMAT(number, driver_name, name) cudaEglColorFormat##name = number,
#include "heddle/egl_formats.def"
} cudaEglColorFormat;

typedef struct cudaEglPlaneDesc_st {
  unsigned width, height, depth, pitch, numChannels;
  struct cudaChannelFormatDesc channelDesc;
  unsigned reserved[4];
} cudaEglPlaneDesc;

typedef struct cudaEglFrame_st {
  union {
    cudaArray_t pArray[CUDA_EGL_MAX_PLANES];
    struct cudaPitchedPtr pPitch[CUDA_EGL_MAX_PLANES];
  } frame;
  cudaEglPlaneDesc planeDesc[CUDA_EGL_MAX_PLANES];
  unsigned planeCount;
  cudaEglFrameType frameType;
  cudaEglColorFormat eglColorFormat;
} cudaEglFrame;

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_RUNTIME_EGL_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
