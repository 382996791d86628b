// The driver API's calls for OpenGL. Each is refused when it is called.
#pragma once

#include <GL/gl.h>

#include "cuda.h"

typedef enum CUGLDeviceList_enum {
  CU_GL_DEVICE_LIST_ALL = 1,
  CU_GL_DEVICE_LIST_CURRENT_FRAME,
  CU_GL_DEVICE_LIST_NEXT_FRAME
} CUGLDeviceList;
typedef enum CUGLmap_flags_enum {
  CU_GL_MAP_RESOURCE_FLAGS_NONE,
  CU_GL_MAP_RESOURCE_FLAGS_READ_ONLY,
  CU_GL_MAP_RESOURCE_FLAGS_WRITE_DISCARD
} CUGLmap_flags;

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_DRIVER_GL_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
