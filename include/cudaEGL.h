// The driver API's calls for EGL. Each is refused when it is called.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "cuda.h"

#define MAX_PLANES 3
#define CUDA_EGL_INFINITE_TIMEOUT 0xFFFFFFFF

typedef struct CUeglStreamConnection_st* CUeglStreamConnection;
typedef enum CUeglFrameType_enum { CU_EGL_FRAME_TYPE_ARRAY, CU_EGL_FRAME_TYPE_PITCH } CUeglFrameType;
typedef enum CUeglResourceLocationFlags_enum {
  CU_EGL_RESOURCE_LOCATION_SYSMEM,
  CU_EGL_RESOURCE_LOCATION_VIDMEM
} CUeglResourceLocationFlags;

typedef enum CUeglColorFormat_enum {
#define __HEDDLE_EGL_FORMAT(number, name, runtime_name) CU_EGL_COLOR_FORMAT_##name = number,
#include "heddle/egl_formats.def"
  CU_EGL_COLOR_FORMAT_MAX,
  CU_EGL_COLOR_FORMAT_RGB = 4,
  CU_EGL_COLOR_FORMAT_BGR = 5,
  CU_EGL_COLOR_FORMAT_YUV_ER = 30,
  CU_EGL_COLOR_FORMAT_YUV = 103
} CUeglColorFormat;

typedef struct CUeglFrame_st {
  union {
    CUarray pArray[MAX_PLANES];
    void* pPitch[MAX_PLANES];
  } frame;
  unsigned width, height, depth, pitch, planeCount, numChannels;
  CUeglFrameType frameType;
  CUeglColorFormat eglColorFormat;
  CUarray_format cuFormat;
} CUeglFrame_v1, CUeglFrame;

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_DRIVER_EGL_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
