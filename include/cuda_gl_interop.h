// The runtime API's calls for OpenGL. Each is refused when it is called.
#pragma once

#include <GL/gl.h>

#include "cuda_runtime_api.h"

enum cudaGLDeviceList { cudaGLDeviceListAll = 1, cudaGLDeviceListCurrentFrame, cudaGLDeviceListNextFrame };
enum cudaGLMapFlags { cudaGLMapFlagsNone, cudaGLMapFlagsReadOnly, cudaGLMapFlagsWriteDiscard };

#ifdef __cplusplus
extern "C" {
#endif
#define __HEDDLE_RUNTIME_GL_ROWS
#include "heddle/refused.def"
#ifdef __cplusplus
}
#endif
